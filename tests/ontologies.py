"""Reading a page with an ontology that a test writes, in this process."""

from pathlib import Path
from textwrap import dedent

from ruamel.yaml import YAML

from knowitall.drafting.field_list import from_fields
from schemas.corpus import Page
from schemas.ontology import Ontology
from transforms.records.extractor import Extractor
from transforms.records.rows import page_records

EXAMPLES = Path(__file__).parent.parent / "examples"
URL = "https://example.org/page"


def compiled(source):
    return Extractor(Ontology.model_validate(YAML(typ="safe").load(dedent(source))))


def one_attribute(spec, extra=""):
    """An ontology whose only attribute, x, is given in YAML's flow style."""
    return compiled(f"{extra}\nclasses: {{Thing: {{attributes: {{x: {spec}}}}}}}")


def read(extractor, html, url=URL, **settings):
    return extractor.read_site([Page(url, site="example.org", html=html)], **settings)[0]


def records(extractor, html, **settings):
    """Each record as a list of (attribute, value)."""
    found = page_records(read(extractor, html, **settings))
    return [[(attribute.name, attribute.value) for attribute in record.attributes] for record in found]


def values(extractor, html, **settings):
    return [value for record in records(extractor, html, **settings) for _, value in record]


def from_names(fields, embedder, class_name=None):
    extractor = Extractor(Ontology.model_validate(from_fields(fields, class_name).as_ontology()))
    extractor.embedder = embedder
    return extractor


def site_pages(*htmls, site="example.org"):
    return [Page(f"https://{site}/{number}", site=site, html=html) for number, html in enumerate(htmls)]


def site_records(extractor, *htmls, **settings):
    """For each page, its records, each as {attribute: value}, with a list for several values."""

    def as_dict(record):
        found = {a.name: [b.value for b in record.attributes if b.name == a.name] for a in record.attributes}
        return {name: each if len(each) > 1 else each[0] for name, each in found.items()}

    readings = extractor.read_site(site_pages(*htmls), **settings)
    return [[*map(as_dict, page_records(reading))] for reading in readings]
