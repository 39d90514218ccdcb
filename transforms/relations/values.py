"""A class of values that no relation has as an argument: its facts are all the values of its type."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from schemas.corpus import Document
from schemas.focus import Focus
from schemas.mentions import BY_READER, Mention
from transforms.chunk.tokens import Sentence
from transforms.language.sentences import sentence_around
from transforms.rules.extractor import make_mention
from transforms.values.prose import find_values


def unrelated_values(focus: Focus) -> dict[str, str]:
    """The type of each such class."""
    related = {name for relation in focus.relations.values() for name in relation.arguments}
    return {name: s.type for name, s in focus.classes.items() if s.type and name not in related}


def value_mentions(document: Document, kinds: Mapping[str, str], cycle: int) -> Iterator[Mention]:
    """One for each distinct value."""
    for name, kind in kinds.items():
        for value in {(v.normal, v.unit): v for v in reversed(find_values(document.text, kind))}.values():
            start, end = sentence_around(document.text, value.start)
            sentence = Sentence(document.text[start : max(end, value.end)], (), document, start)
            printed, span = (
                (document.text[value.start : value.end],),
                (value.start - start, value.end - start),
            )
            mention = make_mention(name, printed, printed, BY_READER, sentence, span, cycle)
            yield replace(mention, clues={"value": 1.0}, values=(value.normal,), units=(value.unit,))
