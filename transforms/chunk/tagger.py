"""Part-of-speech tags from spaCy."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from transforms.chunk.phrases import TaggedSentence
from transforms.chunk.subjects import title_of
from transforms.chunk.tokens import NEW_LINE, Sentence, Token, tokenize_sentence
from transforms.language.model import load_model

if TYPE_CHECKING:
    from spacy.language import Language

# To the tagger a title is one proper noun, whatever its words would suggest.
_TITLE_STAND_IN = "Hamlet"


def tag_sentences(sentences: Sequence[Sentence], model: str) -> list[TaggedSentence]:
    tokens = [tokenize_sentence(s, title_of(s.document) if s.document else "") for s in sentences]
    tags = tag_words([[_spoken(token) for token in row] for row in tokens], model)
    return [TaggedSentence(*parts) for parts in zip(sentences, tokens, tags, strict=True)]


def tag_words(rows: Iterable[list[str]], model: str, batch: int = 32) -> list[list[str]]:
    from spacy.tokens import Doc

    nlp = _tagger(model)
    # Without the zone, a long-lived worker would keep every word that it has seen.
    with nlp.memory_zone():
        docs = (Doc(nlp.vocab, words) for words in rows)
        return [[token.tag_ for token in doc] for doc in nlp.pipe(docs, batch_size=batch)]


def _spoken(token: Token) -> str:
    return _TITLE_STAND_IN if token.is_title else "," if token.text == NEW_LINE else token.text


@cache
def _tagger(model: str) -> "Language":
    from spacy.attrs import IDS, NORM  # type: ignore[import-not-found]
    from thinc.api import NumpyOps

    nlp = load_model(model, "tok2vec", "tagger", tokenizes=False)
    # Thinc's own BLIS has no fast kernel for many recent processors.
    ops, read = NumpyOps(use_blis=False), {NORM}
    for _, component in nlp.pipeline:
        for layer in component.model.walk():  # type: ignore[attr-defined]
            layer.ops = ops
            read.update(IDS.get(column, column) for column in layer.attrs.get("columns", ()))
    # Each new word would be given some twenty attributes, of which the model reads a few.
    getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
    nlp.vocab.lex_attr_getters = {key: getters[key] for key in read & getters.keys()}  # type: ignore[attr-defined]
    return nlp
