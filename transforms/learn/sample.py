"""The terms that the pretrained models may see. A small corpus's all fit."""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from schemas.identity import hash64
from transforms.evidence.wholeness import wholeness
from transforms.models.encoder import Floats, embed
from transforms.names.profiles import Profiles, Term

SAMPLE_TERMS = 30_000
EXAMPLE_TERMS = 50_000

_RULED = 2.0
_PER_LOG_DOCUMENT = 0.5
_RULED_EXAMPLE = 5.0
_FREQUENT = 40
_JUDGED = 100.0

Priorities = NDArray[np.float64]
"""A row for the sample and one for the examples. The terms with the highest are drawn."""


@dataclass(frozen=True, slots=True)
class Drawn:
    """The terms that were drawn from one block of Profiles."""

    sample: bytes
    vectors: bytes
    examples: bytes


@dataclass(frozen=True)
class Sample:
    profiles: Profiles
    vectors: Floats
    """The embedder's, for each term's name."""

    @classmethod
    def of(cls, drawn: Iterable[Drawn]) -> "Sample":
        parts = [(Profiles.from_bytes(each.sample), each.vectors) for each in drawn]
        every = Profiles.joined([profiles for profiles, _ in parts])
        vectors = np.frombuffer(b"".join(vectors for _, vectors in parts), np.float16)
        del parts
        order = np.argsort(luck(every.terms))
        return cls(every.take(order), vectors.reshape(len(order), -1)[order].astype(np.float32))


def examples_of(drawn: Iterable[Drawn]) -> Profiles:
    every = Profiles.joined([Profiles.from_bytes(each.examples) for each in drawn])
    return every.take(np.argsort(luck(every.terms)))


def luck(terms: Sequence[Term]) -> NDArray[np.float64]:
    """Added to log weights, it makes taking the largest a weighted draw, which no order of work changes."""
    lots = np.array([(hash64(term.sense, term.key) + 0.5) / 2**64 for term in terms])
    noise: NDArray[np.float64] = -np.log(-np.log(lots.clip(max=1 - 1e-12)))
    return noise


def priorities(profiles: Profiles, judged: Container[str]) -> Priorities:
    """Frequent terms and those that rules found come first; in the sample, whole and `judged` ones too."""
    merits = [
        _RULED * any(t.ruled.values())
        + _JUDGED * (t.key in judged)
        + _PER_LOG_DOCUMENT * math.log(t.documents)
        for t in profiles.terms
    ]
    lots = luck(profiles.terms)
    return np.array(
        [
            np.minimum(wholeness(profiles), 2) + np.array(merits) + lots / 2,
            _merits_as_examples(profiles.terms) + lots,
        ]
    )


def highest(tables: Iterable[Priorities]) -> Priorities:
    """As many as can be drawn, from the lowest up."""
    return np.sort(np.hstack([np.zeros((2, 0)), *tables]))[:, -max(SAMPLE_TERMS, EXAMPLE_TERMS) :]


def draw(profiles: Profiles, judged: Container[str], best: Priorities, embedder: str) -> Drawn:
    """`best` is the `highest` of all blocks."""
    sample, examples = (
        profiles.take(np.flatnonzero(own >= every[-size:][0]))
        for own, every, size in zip(
            priorities(profiles, judged), best, (SAMPLE_TERMS, EXAMPLE_TERMS), strict=True
        )
    )
    vectors = embed([term.name for term in sample.terms], embedder) if sample.terms else np.zeros(0)
    return Drawn(
        sample.without("places").to_bytes(),
        vectors.astype(np.float16).tobytes(),
        examples.without("places", "quotation", "phrases", "called").to_bytes(),
    )


def represented(examples: Sequence[Term]) -> NDArray[np.float64]:
    """How many of the corpus's terms each of the examples stands for."""
    merits = _merits_as_examples(examples)
    if len(examples) < EXAMPLE_TERMS:
        return np.ones(len(examples))
    counts: NDArray[np.float64] = -1 / np.expm1(-np.exp(merits - (merits + luck(examples)).min()))
    return counts


def _merits_as_examples(terms: Sequence[Term]) -> NDArray[np.float64]:
    return np.array(
        [_RULED_EXAMPLE * any(t.ruled.values()) + math.log(min(t.documents, _FREQUENT)) for t in terms]
    )
