"""Keeping a fixed random sample of each term's uses, and counting the documents of the rest.

Document ids are hashes, so a term's first lines in sorted order are a sample that no batching changes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from schemas.identity import hash64
from transforms.names.uses import Use

MAX_USES = 16

_BATCH_LINES = 200_000
_REMEMBERED_TERMS = 500_000
_MORE = "~"
"""In place of a document id, after which it sorts: how many documents were left out."""


class Thinner:
    """Remembers which terms have a full sample, so that most of their lines need not be made at all."""

    def __init__(self) -> None:
        self._last_kept: dict[str, str] = {}
        self._last_skipped: dict[str, str] = {}
        self._skipped: Counter[str] = Counter()

    def wants(self, term: str, document: str) -> bool:
        if document <= self._last_kept.get(term, _MORE):
            return True
        if self._last_skipped.get(term) != document:
            self._last_skipped[term] = document
            self._skipped[term] += 1
        return False

    def blocks(self, documents_lines: Iterable[Iterable[str]], partitions: int) -> Iterator[tuple[int, str]]:
        """Many lines at a time, by the partition of their key."""
        pending: list[str] = []
        for lines in chain(documents_lines, [None]):
            pending += lines or ()
            if lines is None or len(pending) >= _BATCH_LINES:
                pending += (f"{term}\t{_MORE}\t{count}" for term, count in self._skipped.items())
                parted: dict[int, list[str]] = {}
                for term, group in _thinned(pending):
                    parted.setdefault(hash64(term.partition("\t")[0]) % partitions, []).extend(group)
                    if len(group) > MAX_USES and len(self._last_kept) < _REMEMBERED_TERMS:
                        self._last_kept[term] = group[MAX_USES - 1].split("\t", 3)[2]
                yield from ((number, "\n".join(part)) for number, part in parted.items())
                pending, self._skipped = [], Counter()


def uses_by_key(blocks: Iterable[str]) -> Iterator[list[tuple[list[Use], int]]]:
    """For each key, the sample of uses of each of its senses, and how many documents have that sense."""
    lines: list[str] = []
    limit = 2 * _BATCH_LINES
    for block in blocks:
        lines += block.split("\n")
        if len(lines) > limit:
            lines = [line for _, group in _thinned(lines) for line in group]
            limit = max(limit, 2 * len(lines))
    for _, senses in groupby(_thinned(lines), lambda entry: entry[0].partition("\t")[0]):
        yield [_parsed(group) for _, group in senses]


def _parsed(lines: list[str]) -> tuple[list[Use], int]:
    rows = [line.split("\t") for line in lines]
    more = 0
    while rows[-1][2] == _MORE:
        more += int(rows.pop()[3])
    return list(map(Use._make, rows)), more + len({row[2] for row in rows})


def _thinned(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    lines.sort()
    for term, found in groupby(lines, lambda line: line[: line.index("\t", line.index("\t") + 1)]):
        group = list(found)
        if len(group) > MAX_USES:
            rows = [line.split("\t", 4) for line in group[MAX_USES - 1 :]]
            # The last document that is kept stays whole, or it would be counted twice.
            whole = sum(row[2] == rows[0][2] != _MORE for row in rows)
            rest = rows[whole:]
            more = sum(int(row[3]) for row in rest if row[2] == _MORE) + len({r[2] for r in rest} - {_MORE})
            group = [*group[: MAX_USES - 1 + whole], f"{term}\t{_MORE}\t{more}"]
        yield term, group
