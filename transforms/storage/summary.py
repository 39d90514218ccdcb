"""What a pipeline tells its driver: sums and short ranked lists, which do not grow with the corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from transforms.storage import files
from transforms.storage.beam import Composite, Start

THOUSANDTHS = 1_000
"""Fractions are summed in these, since a sum of floats would depend on its order."""


@dataclass
class Summary:
    """Ints only are added, so that the result does not depend on the order."""

    totals: Counter[str] = field(default_factory=Counter)
    _ranked: dict[str, tuple[int, list[Any]]] = field(default_factory=dict)

    def offer(self, name: str, limit: int, rank: tuple[object, ...], value: object = None) -> None:
        """Keep `value` if its rank is among the `limit` lowest of this list. Ranks must not tie."""
        entries = self._ranked.setdefault(name, (limit, []))[1]
        entries.append((rank, value))
        if len(entries) > 2 * limit:
            entries[:] = _lowest(entries, limit)

    def absorb(self, other: "Summary") -> "Summary":
        self.totals.update(other.totals)
        for name, (limit, entries) in other._ranked.items():
            for rank, value in entries:
                self.offer(name, limit, rank, value)
        return self

    @property
    def lists(self) -> dict[str, list[Any]]:
        """Each list's values, from the lowest rank up."""
        return {name: [v for _, v in _lowest(e, limit)] for name, (limit, e) in sorted(self._ranked.items())}

    def as_json(self) -> dict[str, object]:
        return {"totals": dict(sorted(self.totals.items())), "lists": self.lists}


def _lowest(entries: list[Any], limit: int) -> list[Any]:
    return sorted(dict(entries).items(), key=lambda entry: entry[0])[:limit]


class Summarise(Composite):
    """Calls `add` with a Summary, each element, and any `argument` or side input. Gives one Summary.

    It takes a collection, or a tuple of them.
    """

    def __init__(self, add: Callable[..., object], argument: object = None) -> None:
        super().__init__(f"Summarise({add.__name__})")
        self._add, self._argument = add, argument

    def expand(self, elements: beam.PCollection | tuple[beam.PCollection, ...]) -> beam.PCollection:
        inputs = enumerate(elements if isinstance(elements, tuple) else (elements,))
        parts = [each | f"Add{n}" >> beam.ParDo(_Add(self._add), self._argument) for n, each in inputs]
        # Beam's own default for an empty input costs a side input and a stage.
        parts.append(parts[0].pipeline | Start([Summary()]))
        return parts | beam.Flatten() | beam.CombineGlobally(_Merge()).without_defaults()


class _Add(beam.DoFn):
    def __init__(self, add: Callable[..., object]) -> None:
        self._add = add

    def start_bundle(self) -> None:
        self._summary = Summary()

    def process(self, element: object, argument: object = None) -> Iterable[Summary]:
        self._add(self._summary, element, *[argument] * (argument is not None))
        return ()

    def finish_bundle(self) -> Iterator[WindowedValue]:
        yield GlobalWindows.windowed_value(self._summary)


class WriteSummary(beam.PTransform):
    """Stores the one Summary where `read_summary` reads it."""

    def __init__(self, folder: str) -> None:
        super().__init__()
        self._path = _path(folder)

    def expand(self, summary: beam.PCollection) -> beam.PCollection:
        return summary | beam.Map(lambda one, path: files.write_json(path, one.as_json()), self._path)


class _Merge(beam.CombineFn):
    def create_accumulator(self) -> Summary:
        return Summary()

    def add_input(self, total: Summary, summary: Summary) -> Summary:
        return total.absorb(summary)

    def merge_accumulators(self, summaries: Iterable[Summary]) -> Summary:
        return reduce(Summary.absorb, summaries, Summary())

    def extract_output(self, total: Summary) -> Summary:
        return total


def read_summary(folder: str) -> tuple[Counter[str], dict[str, list[Any]]]:
    """The totals, and each list's values from the lowest rank up."""
    stored = files.read_json(_path(folder))
    return Counter(stored["totals"]), stored["lists"]


def _path(folder: str) -> str:
    return files.join(folder, "summary.json")
