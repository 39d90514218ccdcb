"""The index that `knowitall index` loads. It is analysed as the embedded engine's is, so counts agree."""

import re

from schemas.codec import to_row
from schemas.corpus import Document
from transforms.language.sentences import split_sentences

STAMP = "knowitall_format"
ORDER = "id"
FORMAT = 1
_SEARCHED = "sentences"
STORED = {"excludes": [_SEARCHED]}
_MAX_WORD_CHARACTERS = 79
_WORD = re.compile(r"[^\W_]+")


def definitions() -> tuple[dict[str, object], dict[str, object]]:
    """The index as it is best, and without what Elastic's serverless projects refuse."""
    analysis = {
        "tokenizer": {"words": {"type": "pattern", "pattern": r"[^\p{IsAlphabetic}\p{N}]+"}},
        "filter": {"short": {"type": "length", "max": _MAX_WORD_CHARACTERS}},
        "analyzer": {"words": {"type": "custom", "tokenizer": "words", "filter": ["short"]}},
    }
    mappings = {
        "_meta": {STAMP: FORMAT},
        "dynamic": False,
        "properties": {ORDER: {"type": "keyword"}, _SEARCHED: {"type": "text", "analyzer": "words"}},
    }
    return (
        {
            "settings": {"analysis": analysis, "auto_expand_replicas": "0-1"},
            "mappings": {**mappings, "_source": STORED},
        },
        {"settings": {"analysis": analysis}, "mappings": mappings},
    )


def stored_form(document: Document) -> dict[str, object]:
    """No phrase runs from one item of an array into the next."""
    return {**to_row(document), STAMP: FORMAT, _SEARCHED: split_sentences(document.text)}


def match(phrase: str) -> dict[str, object]:
    """Case counts, except that a phrase in lower case may also stand at the start of a sentence."""
    forms = [phrase]
    if (first := _WORD.search(phrase)) and first[0].islower():
        forms.append(first[0].capitalize() + phrase[first.end() :])
    return {"bool": {"should": [{"match_phrase": {_SEARCHED: form}} for form in forms]}}
