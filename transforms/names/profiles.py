"""Profiles: what the text shows of each term, as rows of matrices, so that many are scored at once."""

import io
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from scipy import sparse

from schemas.identity import hash64, name_key
from transforms.assess.candidates import commonest
from transforms.language.words import normal_name, singular
from transforms.models.encoder import Floats, Integers
from transforms.models.filler import load_vocabulary
from transforms.names.boundaries import SIGNS, parts_of, signs_of, stands_free, wholes_of
from transforms.names.contexts import (
    Words,
    context_features,
    phrases_of,
    quotation,
    sides_of,
    spelling_features,
)
from transforms.names.uses import LISTED, NAME, NOUN, RULE, VOUCHED, Use

COLUMNS = 2**22
BESIDE, WHOLE, PART, TAIL = range(4)
"""How another term stands to one: in its list, around it, inside it, or as all of it but its first word."""

_SPELLING_WEIGHT = 0.4
_PLACES = 8
_PHRASED = 3


class Term(NamedTuple):
    key: str
    sense: str
    name: str
    documents: int
    wordings: int
    """In how many independent ways it is used."""
    ruled: dict[str, int]
    """The classes that rules found it for, and in how many independent ways they vouch for that."""
    called: list[str]
    """Those whose name stands next to it, as in "the DNS protocol"."""
    quotation: list[str]
    """One use: the words before it, itself, and those after it."""
    places: str
    """Of some uses: a line each, with the document, the offset and the printed form."""
    phrases: list[str]
    """Some that it stands in, such as "mayor of X", other than those of rules."""


@dataclass(frozen=True)
class Profiles:
    terms: list[Term]
    signs: Floats
    features: sparse.csr_array
    links: Integers
    """Rows of a term's number, a role, and the hash of another term's key. Past TAIL, a role is a context."""

    def hashes(self) -> Integers:
        return np.array([key_hash(term.key) for term in self.terms], np.int64)

    def take(self, rows: NDArray[np.intp]) -> "Profiles":
        numbers = np.full(len(self.terms), -1)
        numbers[rows] = np.arange(len(rows))
        links = np.c_[numbers[self.links[:, 0]], self.links[:, 1:]]
        terms = [self.terms[row] for row in rows]
        return Profiles(terms, self.signs[rows], self.features[rows], links[links[:, 0] >= 0])

    def without(self, *fields: str) -> "Profiles":
        """These fields of each term are made empty."""
        empty: dict[str, Any] = dict.fromkeys(fields, "")
        return replace(self, terms=[term._replace(**empty) for term in self.terms])

    @classmethod
    def joined(cls, parts: Sequence["Profiles"]) -> "Profiles":
        starts = accumulate((len(part.terms) for part in parts), initial=0)
        return cls(
            [term for part in parts for term in part.terms],
            np.vstack([part.signs for part in parts]),
            sparse.vstack([part.features for part in parts], format="csr"),
            np.vstack([part.links + np.array([at, 0, 0]) for part, at in zip(parts, starts, strict=False)]),
        )

    def to_bytes(self) -> bytes:
        terms = np.frombuffer(orjson.dumps(list(map(tuple, self.terms))), np.uint8)
        matrix = self.features
        arrays = terms, self.signs, self.links, matrix.data.astype(np.float16), matrix.indices, matrix.indptr
        np.savez(stream := io.BytesIO(), *arrays)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profiles":
        text, signs, links, values, indices, starts = np.load(io.BytesIO(data)).values()
        terms = list(map(Term._make, orjson.loads(text.tobytes())))
        features = sparse.csr_array((values.astype(np.float32), indices, starts), (len(terms), COLUMNS))
        return cls(terms, signs, features, links)


def found_by_rules(profiles: Profiles, classes: Sequence[str]) -> Floats:
    """By term and class."""
    found = np.zeros((len(profiles.terms), len(classes)), np.float32)
    for row, term in enumerate(profiles.terms):
        for name, count in term.ruled.items():
            found[row, classes.index(name)] = count
    return found


def key_hash(*key_and_sense: str) -> int:
    return hash64(*key_and_sense) >> 1


def hashed(rows: Sequence[Sequence[str]]) -> sparse.csr_array:
    """How often each row has each feature."""
    columns = [zlib.crc32(feature.encode()) % COLUMNS for row in rows for feature in row]
    starts = np.array([0, *accumulate(map(len, rows))], np.int32)
    arrays = np.ones(len(columns), np.float32), np.array(columns, np.int32), starts
    matrix = sparse.csr_array(arrays, (len(rows), COLUMNS))
    matrix.sum_duplicates()
    return matrix


@dataclass(frozen=True)
class Profiler:
    filler: str
    class_words: Mapping[str, list[str]]
    """The classes that a word is the name of."""
    keeps_rare: bool
    """Whether a term that is used once gets a profile. Two thirds of a large corpus's are."""
    per_site: int

    def worth_profiling(
        self, senses: list[tuple[list[Use], int]]
    ) -> Iterator[tuple[list[Use], int, list[Use]]]:
        """Takes one key's senses. Gives each with its documents and the uses at which rules found it."""
        ruled = [use for uses, _ in senses if uses[0].sense.startswith(RULE) for use in uses]
        senses = [sense for sense in senses if not sense[0][0].sense.startswith(RULE)]
        if ruled and not senses:
            guessed = NAME if ruled[0].name[0].isupper() else NOUN
            senses = [
                (
                    [use._replace(sense=guessed, marks="", kind="") for use in ruled],
                    len({u.document for u in ruled}),
                )
            ]
        places = {use[2:4] for use in ruled}
        found = max(senses, key=lambda s: (any(use[2:4] in places for use in s[0]), s[1])) if ruled else None
        for sense in senses:
            uses, documents = sense
            if sense is found:
                yield uses, documents, ruled
            elif self.keeps_rare or len(uses) > 1 or (LISTED in uses[0].marks and "¶" in uses[0].left):
                yield uses, documents, []

    def profiles(self, batch: Iterable[tuple[list[Use], int, list[Use]]]) -> Profiles:
        terms: list[Term] = []
        signs, contexts, links = [], [], []
        vocabulary = load_vocabulary(self.filler)
        for every, documents, ruled in batch:
            wordings = self._independent(every)
            uses, sense = [use for use, _, _ in wordings], every[0].sense
            name = commonest(use.name or use.printed for use in every)[0] if every[1:] else _name(every[0])
            signs.append(signs_of(name, uses, vocabulary))
            # What a rule matched is the rule's evidence, and must not count twice.
            places = {use[2:4] for use in ruled}
            links += [(len(terms), *link) for link in _links(name, wordings, places)]
            unruled = [each for each in wordings if each[0][2:4] not in places]
            contexts.append([feature for each in unruled for feature in context_features(*each)])
            shown = max(
                uses,
                key=lambda use: (
                    use[2:4] in places,
                    use.offset == "0",
                    stands_free(use, vocabulary.ordinary),
                    not use.name,
                ),
            )
            before, after = quotation(shown)
            terms.append(
                Term(
                    every[0].key,
                    sense,
                    name,
                    documents,
                    len(uses),
                    self._vouched(ruled),
                    sorted({kind for use, *sides in wordings for kind in self._called(use, *sides)}),
                    [before, shown.printed, after],
                    "\n".join(f"{use.document}\t{use.offset}\t{use.printed}" for use in uses[:_PLACES]),
                    sorted({phrase for _, *sides in unruled[:_PHRASED] for phrase in phrases_of(*sides)}),
                )
            )
        spellings = hashed([spelling_features(term.name, term.sense) for term in terms])
        features = unit_rows(hashed(contexts)) + spellings * np.float32(_SPELLING_WEIGHT)
        table = np.array(signs, np.float32).reshape(-1, len(SIGNS))
        return Profiles(terms, table, features, np.array(links, np.int64).reshape(-1, 3))

    def _independent(self, uses: Sequence[Use]) -> list[tuple[Use, Words, Words]]:
        """One use for each wording, and few for each site: repetition is not evidence."""
        wordings: dict[tuple[Words, Words], tuple[Use, Words, Words]] = {}
        sites: Counter[str] = Counter()
        for use in uses:
            left, right = sides_of(use)
            if (key := (left[-3:], right[:2])) not in wordings and sites[use.site] < self.per_site:
                wordings[key] = use, left, right
                sites[use.site] += bool(use.site)
        return list(wordings.values())

    def _vouched(self, ruled: Sequence[Use]) -> dict[str, int]:
        vouching = [use for use in ruled if VOUCHED in use.marks]
        kinds = sorted({use.kind for use in ruled})
        return {kind: len(self._independent([use for use in vouching if use.kind == kind])) for kind in kinds}

    def _called(self, use: Use, left: Words, right: Words) -> Sequence[str]:
        if use.sense == NOUN:
            return ()
        before, after = left[-1] if left else "", right[0] if right and left[-1:] == ("the",) else ""
        # "The NATO countries" does not say that NATO is one.
        return self.class_words.get(before) or self.class_words.get(after, []) * (singular(after) == after)


def _name(use: Use) -> str:
    return use.name or use.printed


def _links(
    name: str, wordings: Sequence[tuple[Use, Words, Words]], ruled: Container[object]
) -> Iterator[tuple[int, int]]:
    parts = parts_of(name, wordings[0][0].sense)
    others = [(PART, part) for part in parts] + [(TAIL, part) for part in parts[:1]]
    for use, left, right in wordings:
        others += [(WHOLE, whole) for whole in wholes_of(use)]
        if use[2:4] in ruled:
            continue
        if use.beside:
            others += [(BESIDE, item) for item in use.beside.split("|")]
            continue
        if use.before and len(left) < 4:
            others.append((zlib.crc32(" ".join(left).encode()) | 4, use.before))
        if use.after and len(right) < 4:
            others.append((zlib.crc32(" ".join(right).encode()) | 4, use.after))
    return ((role, key_hash(name_key(normal_name(other)))) for role, other in others)


def unit_rows(counts: sparse.csr_array) -> sparse.csr_array:
    """Square roots of counts, scaled so that a row's length grows only slowly with what is known of it."""
    totals = np.maximum(1, counts.sum(1))
    scale = (totals**-0.5 * np.maximum(1, totals / 12) ** 0.125).astype(np.float32)
    scaled = counts.sqrt()
    scaled.data *= np.repeat(scale, np.diff(scaled.indptr))
    return scaled
