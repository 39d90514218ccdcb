"""Joins of more than the direct runner's memory holds, and the coder of the records that they move."""

import copyreg
import marshal
import os
import pickle
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Generic, TypeVar

import apache_beam as beam
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from schemas.codec import from_row, to_row
from schemas.identity import hash64
from transforms.storage.beam import Composite

T = TypeVar("T")
JoinKey = str | int
_Entry = tuple[JoinKey, int, object]
_Address = tuple[str, int, int, int]

_BUFFERED_RECORDS = 50_000
_RECORD_CHARACTERS = 500


class RecordCoder(beam.coders.Coder, Generic[T]):
    def __init__(self, record_type: type[T]) -> None:
        self._type = record_type

    @classmethod
    def from_type_hint(cls, hint: type[T], _registry: object) -> "RecordCoder[T]":
        return cls(hint)

    def encode(self, record: T) -> bytes:
        return marshal.dumps(to_row(record))

    def decode(self, data: bytes) -> T:
        return from_row(self._type, marshal.loads(data))

    def to_type_hint(self) -> type[T]:
        return self._type


def register_records(*record_types: type) -> None:
    """Dataclasses of two fields or more, for Beam's shuffles and for pickle."""
    for record_type in record_types:
        beam.coders.registry.register_coder(record_type, RecordCoder)
        copyreg.pickle(record_type, _reducer(record_type))


def _reducer(record_type: type) -> Callable[[object], tuple[type, tuple[object, ...]]]:
    """A frozen dataclass's own looks up its fields again for each object."""
    values = attrgetter(*(field.name for field in fields(record_type)))
    return lambda record: (record_type, values(record))


@dataclass(frozen=True)
class Spill:
    """Scratch space on this machine. A worker holds one partition of a join at a time."""

    folder: str
    partitions: int


class Join(Composite):
    """CoGroupByKey, on a tuple of keyed collections.

    The direct runner keeps a shuffle in the driver's memory. With a `spill`, records go to disk and only
    their addresses are shuffled. Other runners are given none, and use their own shuffle.
    """

    def __init__(self, spill: Spill | None) -> None:
        super().__init__()
        self._spill = spill

    def _extract_input_pvalues(self, inputs: Sequence[beam.PCollection]) -> tuple[object, object]:
        return tuple(inputs), tuple(inputs)

    def expand(self, inputs: Sequence[beam.PCollection]) -> beam.PCollection:
        if self._spill is None:
            return inputs | beam.CoGroupByKey()
        addresses = [
            keyed
            | f"Spill{tag}" >> beam.ParDo(_Write(self._spill, tag)).with_output_types(tuple[int, _Address])
            for tag, keyed in enumerate(inputs)
        ]
        return (
            addresses
            | beam.Flatten()
            | beam.GroupByKey()
            | beam.FlatMap(_regroup, len(inputs)).with_output_types(Any)
        )


class _Write(beam.DoFn):
    def __init__(self, spill: Spill, tag: int) -> None:
        self._spill, self._tag = spill, tag

    def start_bundle(self) -> None:
        self._buffers: dict[int, list[_Entry]] = defaultdict(list)
        self._size = 0

    def process(self, keyed: tuple[JoinKey, object]) -> list[tuple[int, _Address]]:
        key, value = keyed
        number = key if isinstance(key, int) else hash64(key)
        self._buffers[number % self._spill.partitions].append((key, self._tag, value))
        self._size += 1 + len(value) // _RECORD_CHARACTERS if isinstance(value, str) else 1
        return list(self._flush()) if self._size >= _BUFFERED_RECORDS else []

    def finish_bundle(self) -> Iterator[WindowedValue]:
        yield from map(GlobalWindows.windowed_value, self._flush() if self._size else ())

    def _flush(self) -> Iterator[tuple[int, _Address]]:
        os.makedirs(self._spill.folder, exist_ok=True)
        addresses = []
        with open(os.path.join(self._spill.folder, uuid.uuid4().hex), "wb") as file:
            for number, entries in self._buffers.items():
                data = pickle.dumps(entries)
                addresses.append((number, (file.name, file.tell(), file.write(pa.compress(data)), len(data))))
        self.start_bundle()
        return iter(addresses)


def _regroup(
    keyed: tuple[int, Iterable[_Address]], inputs: int
) -> Iterator[tuple[JoinKey, tuple[list[object], ...]]]:
    _, addresses = keyed
    groups: dict[JoinKey, tuple[list[object], ...]] = defaultdict(lambda: tuple([] for _ in range(inputs)))
    for path, start, stored, size in addresses:
        with open(path, "rb") as file:
            file.seek(start)
            for key, tag, value in pickle.loads(pa.decompress(file.read(stored), size)):
                groups[key][tag].append(value)
    while groups:
        yield groups.popitem()
