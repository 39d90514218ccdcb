"""What every source is turned into: a class and its attributes, with no evidence."""

import html
import io
import re
import unicodedata
from dataclasses import dataclass, field

from ruamel.yaml import YAML

from schemas.ontology import MAX_ATTRIBUTES

Attributes = dict[str, dict[str, str]]

_DESCRIPTION_CHARACTERS = 200
_HEADER = """\
# A draft: extract works from these names, types and descriptions alone. Delete what you do not need.
# Put the attribute that names a record first. Add 'evidence' to one that is found badly.
"""


@dataclass
class Outline:
    name: str
    attributes: Attributes
    per_page: str = "auto"
    spare: Attributes = field(default_factory=dict)
    """Those that a draft has as comments."""

    def keep(self, most: int = MAX_ATTRIBUTES) -> "Outline":
        pairs = list(self.attributes.items())
        return Outline(self.name, dict(pairs[:most]), self.per_page, dict(pairs[most:]))

    def as_ontology(self) -> dict[str, object]:
        return {"classes": {self.name: {"per_page": self.per_page, "attributes": self.attributes}}}

    def as_yaml(self) -> str:
        spare = "".join(f"      # {line}\n" for line in _dump(self.spare).splitlines()) if self.spare else ""
        return _HEADER + _dump(self.as_ontology()) + spare


def _dump(data: object) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1_000
    yaml.dump(data, text)
    return text.getvalue()


def identifier(name: str) -> str:
    """Empty if it has no letter or digit."""
    plain = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name)))
    return plain if plain.isidentifier() or not plain else f"_{plain}"


def attribute(
    kind: str, cardinality: str = "0..1", description: object = "", unit: str = ""
) -> dict[str, str]:
    """A description is cut to its first sentence, without markup."""
    marked = re.sub(r"<br ?/?>|\\n", " ", description if isinstance(description, str) else "")
    text = " ".join(html.unescape(re.sub(r"<[^<>]*>|\[\[|\]\]|\*\*|\x1b\[[\d;]*m|\0", "", marked)).split())
    sentence = re.split(r"(?<=[a-z)]{2})\. (?=[A-Z])", text)[0][:_DESCRIPTION_CHARACTERS].rstrip(". ")
    written = {
        "type": kind,
        "unit": unit,
        "cardinality": cardinality * (cardinality != "0..1"),
        "description": sentence,
    }
    return {key: value for key, value in written.items() if value}
