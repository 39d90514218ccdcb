"""What a few labelled pages teach of their site."""

from dataclasses import replace

import pytest

from schemas.ontology_model import MODEL_FORMAT, Estimate, Estimates, TrainedModel
from tests.ontologies import compiled, from_names, site_pages, site_records, values
from transforms.records.alignment import Labels
from transforms.records.rows import page_records
from transforms.records.training import calibrate

ROWS = [
    ("Salt Road", "Holm", 1996),
    ("Up North", "Tern & Co", 2004),
    ("Rye", "Larch", 2019),
    ("Fen", "Ash", 2020),
]


def book(title, press, year, extra=""):
    details = f"<li>Lot: {title[:2]}7<li>From: {press} (May 3, {year})<li>Publisher: see below"
    return f"<h1>{title}</h1><ul>{extra}{details}</ul>"


def trained(make, htmls, labels):
    pages = site_pages(*htmls)
    fitted = calibrate(
        make(), [pages], {p.url: replace(x, url=p.url) for p, x in zip(pages, labels, strict=True)}, {}
    )
    extractor = make()
    extractor.use_model(
        TrainedModel(MODEL_FORMAT, "", "", fitted.first, fitted.second, fitted.lessons, fitted.labels), b""
    )
    return extractor


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_slot_is_learned_from_one_page_upward_and_follows_its_label(embedder, count):
    labels = [Labels("", [{"title": (title,), "publisher": (press,)}]) for title, press, _ in ROWS[:count]]
    extractor = trained(
        lambda: from_names("title,publisher", embedder), [book(*row) for row in ROWS[:count]], labels
    )
    moved = book(*ROWS[3], extra="<li>Prize: Gold (2021)")
    assert site_records(extractor, moved) == [[{"title": "Fen", "publisher": "Ash"}]]
    (other,) = extractor.read_site(site_pages("<h1>Fen</h1><ul><li>Publisher: Elm</ul>", site="other.org"))
    assert [a.value for a in page_records(other)[0].attributes] == ["Fen", "Elm"]


def test_one_labelled_text_may_hold_two_attributes(embedder):
    whole = ("Holm (May 3, 1996)",)
    labels = [Labels("", [{"publisher": whole, "date": whole}])]
    extractor = trained(lambda: from_names("title,publisher,date", embedder), [book(*ROWS[0])], labels)
    assert site_records(extractor, book(*ROWS[2])) == [
        [{"title": "Rye", "publisher": "Larch (May 3, 2019)", "date": "2019-05-03"}]
    ]


def test_written_evidence_learns_a_slot_too():
    def make():
        return compiled("classes: {Book: {per_page: one, attributes: {press: {evidence: [fills: h1]}}}}")

    extractor = trained(make, [book(*ROWS[0])], [Labels("", [{"press": ("Holm",)}])])
    assert site_records(extractor, book(*ROWS[2])) == [[{"press": "Larch"}]]


def test_a_rejected_value_is_not_taken_again(embedder):
    labels = [Labels("", [{"title": ("Salt Road",)}], wrong=[{"publisher": ("see below",)}])]
    extractor = trained(lambda: from_names("title,publisher", embedder), [book(*ROWS[0])], labels)
    assert (
        site_records(from_names("title,publisher", embedder), book(*ROWS[2]))[0][0]["publisher"]
        == "see below"
    )
    assert site_records(extractor, book(*ROWS[2])) == [[{"title": "Rye"}]]


def test_records_that_were_not_judged_are_not_learned_as_wrong(embedder):
    cards = "".join(f"<li><h3><a href=/{t}>{t}</a></h3><i>{press}</i> ${year}" for t, press, year in ROWS)
    labels = [Labels("", [{"name": ("Salt Road",), "price": ("$1996",), "k": ("Holm",)}], is_whole=False)]
    extractor = trained(lambda: from_names("name,price,k", embedder), [cards], labels)
    assert [(r["name"], r["k"]) for r in site_records(extractor, cards)[0]] == [row[:2] for row in ROWS]


def test_a_model_of_format_1_keeps_its_figures_for_an_attribute_with_no_evidence():
    names = ("its label", "its header", "its markup")
    figures = Estimates(0.01, 5, tuple(Estimate(n, 0.9, 0.5, 5, float(n == "its header")) for n in names))
    extractor = compiled("classes: {A: {attributes: {colour: }}}")
    extractor.use_model(TrainedModel(1, "", "", {"A.colour": figures}, {"A.colour": figures}), b"")
    assert values(extractor, "<p>Colour: Red</p><table><tr><th>Colour<td>Teal</table>") == ["Teal"]


def test_a_cell_with_several_values_as_export_writes_it_teaches_each(embedder):
    def page(title, *marks):
        return f"<h1>{title}</h1><div>" + "".join(f"<p>{mark}" for mark in marks) + "</div>"

    labels = [Labels("", [{"title": ("Up",), "f2": ("Qa | Qb",)}])]
    extractor = trained(lambda: from_names("title,f2:list", embedder), [page("Up", "Qa", "Qb")], labels)
    assert site_records(extractor, page("Rye", "Qc", "Qd", "Qe")) == [
        [{"title": "Rye", "f2": ["Qc", "Qd", "Qe"]}]
    ]
