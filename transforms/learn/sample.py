"""The terms that the pretrained models may see. A small corpus's all fit."""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from schemas.identity import hash64
from transforms.evidence.wholeness import wholeness
from transforms.models.encoder import Floats
from transforms.names.profiles import Profiles, Term

SAMPLE_TERMS = 30_000
EXAMPLE_TERMS = 50_000

_RULED = 2.0
_PER_LOG_DOCUMENT = 0.5
_RULED_EXAMPLE = 5.0
_FREQUENT = 40
_JUDGED = 100.0


@dataclass(frozen=True)
class Sample:
    profiles: Profiles
    vectors: Floats
    """The embedder's, for each term's name."""


def luck(terms: Sequence[Term]) -> NDArray[np.float64]:
    """Added to log weights, it makes taking the largest a weighted draw, which no order of work changes."""
    lots = np.array([(hash64(term.sense, term.key) + 0.5) / 2**64 for term in terms])
    noise: NDArray[np.float64] = -np.log(-np.log(lots.clip(max=1 - 1e-12)))
    return noise


def draw_examples(parts: Iterable[Profiles]) -> Profiles:
    """Those that rules found, and others of every frequency."""
    every = Profiles.joined(list(parts))
    priority = _merits_as_examples(every.terms) + luck(every.terms)
    return every.take(np.argsort(-priority, kind="stable")[:EXAMPLE_TERMS])


def represented(examples: Sequence[Term]) -> NDArray[np.float64]:
    """How many of the corpus's terms each of those that `draw_examples` gave stands for."""
    merits = _merits_as_examples(examples)
    if len(examples) < EXAMPLE_TERMS:
        return np.ones(len(examples))
    counts: NDArray[np.float64] = -1 / np.expm1(-np.exp(merits - (merits + luck(examples)).min()))
    return counts


def _merits_as_examples(terms: Sequence[Term]) -> NDArray[np.float64]:
    return np.array(
        [_RULED_EXAMPLE * any(t.ruled.values()) + math.log(min(t.documents, _FREQUENT)) for t in terms]
    )


def draw(parts: Iterable[Profiles], judged: Container[str]) -> Profiles:
    """Whole names, frequent ones and those that rules found are likelier. `judged` keys are certain."""
    every = Profiles.joined(list(parts))
    merits = [
        _RULED * any(t.ruled.values())
        + _JUDGED * (t.key in judged)
        + _PER_LOG_DOCUMENT * math.log(t.documents)
        for t in every.terms
    ]
    priority = np.minimum(wholeness(every), 2) + np.array(merits) + luck(every.terms) / 2
    return every.take(np.argsort(-priority, kind="stable")[:SAMPLE_TERMS])
