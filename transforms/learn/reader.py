"""Asking the reader what kind of thing a term is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN, Reject
from schemas.focus import ClassFocus
from transforms.language.words import FUNCTION_WORDS
from transforms.models.encoder import load_encoder
from transforms.models.filler import Vocabulary, fill_blanks, load_vocabulary
from transforms.models.server import ChatServer

UNANSWERED = "no usable answer from the reader"
MAX_OPTIONS = 23

_WORDS_KEPT = 128
_BLANK_SHARES = 0.3, 0.45, 0.25
# They fill the blank of any list, and say nothing of its items.
_EMPTY_WORDS = frozenset(
    """all aspects cases elements examples factors features forms issues items kinds many more names ones
    other others some terms them these things those times types ways words example name one term""".split()  # noqa: SIM905
)
_EMPTY_WEIGHT = 0.1
_VERB_WEIGHT = 0.02
_GOES_ON = re.compile(r" [A-Z]|-|['’]s\b")
_QUOTES = str.maketrans(TITLE_OPEN + TITLE_CLOSE, '""')


@dataclass(frozen=True, slots=True)
class TermQuestion:
    key: str
    sense: str
    quotation: tuple[str, ...]
    classes: tuple[int, ...]
    """The numbers of those that it is likeliest to belong to."""


@dataclass(frozen=True, slots=True)
class Reading:
    key: str
    sense: str
    options: tuple[int, ...]
    """From the filler, the numbers of words; from a server, those of classes."""
    chances: tuple[float, ...]
    vector: bytes = b""
    """The filler's, for the term in its sentence."""


def read_with_filler(questions: Sequence[TermQuestion], filler: str) -> Iterator[Reading]:
    vocabulary, tokenizer = load_vocabulary(filler), load_encoder(filler).tokenizer
    tokens = np.array(vocabulary.tokens)
    weights = np.array([_weight(word, vocabulary) for word in vocabulary.words])
    quotations = [[part.translate(_QUOTES) for part in question.quotation] for question in questions]
    for number, scores, vectors in fill_blanks([_prompt(*each) for each in quotations], filler):
        before, name, _ = quotations[number]
        first, end = (len(tokenizer.encode(text).ids) - 1 for text in (before.rstrip(), before + name))
        by_blank = special.softmax(scores[:, tokens], 1) * weights
        chances = (by_blank.T / by_blank.sum(1) * _BLANK_SHARES).sum(1)
        words = np.argpartition(-chances, _WORDS_KEPT)[:_WORDS_KEPT]
        words = words[np.argsort(-chances[words])]
        yield Reading(
            questions[number].key,
            questions[number].sense,
            tuple(words.tolist()),
            tuple((chances[words] / chances.sum()).round(5).tolist()),
            vectors[min(first, end - 1) : end].mean(0).astype(np.float16).tobytes(),
        )


def _prompt(before: str, name: str, after: str) -> tuple[str, ...]:
    """Three blanks cost little more than one, and each errs in its own way."""
    stop = "" if after.endswith((".", "!", "?")) else "."
    last = ". Several", f" such as {name}."
    if _GOES_ON.match(after):  # "Acme and other _ CEO Ida Brandt" would be read as a person.
        return f"{before}{name}{after}{stop} {name} and other", f". {name} is a well-known", *last
    return f"{before}{name} and other", f"{after}{stop} {name} is a well-known", *last


def _weight(word: str, vocabulary: Vocabulary) -> float:
    if word in _EMPTY_WORDS:
        return _EMPTY_WEIGHT
    # "Several were such as X" is no answer. A verb that ends in s may be a plural too.
    return _VERB_WEIGHT if word in FUNCTION_WORDS or (word in vocabulary.verbs and word[-1] != "s") else 1


def read_with_server(
    questions: Sequence[TermQuestion], server: ChatServer, sections: Sequence[ClassFocus]
) -> Iterator[Reading | Reject]:
    labels = [" or ".join(s.names) + (f" ({s.description})" if s.description else "") for s in sections]
    asked = [
        (
            f'Text: {"".join(q.quotation).translate(_QUOTES)}\nWhat is "{q.quotation[1]}" in this text?',
            [*(f"a specific {labels[n]}" for n in q.classes), "something else", "only a piece of a name"],
        )
        for q in questions
    ]
    for question, answer in zip(questions, server.choose(asked), strict=True):
        if answer is None:
            yield Reject(question.quotation[1], "reader", UNANSWERED, "".join(question.quotation))
        else:
            yield Reading(question.key, question.sense, question.classes, tuple(answer[:-2]))
