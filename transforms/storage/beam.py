"""PTransforms that spread work, spill records and add up counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.runners.portability.portable_runner import PortableRunner
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.decorators import IOTypeHints

from schemas.corpus import Reject
from transforms.storage import files
from transforms.storage.dataset import FILE_BYTES, SCRATCH, Dataset, Segment, SegmentWriter

# More partitions than this are written in two hops, or every segment would be tiny.
MAX_FAN_OUT = 256

PartitionKey = Callable[[Any], str | int]


class Outcome(NamedTuple):
    """What a stage gives when it may skip some of its input."""

    results: beam.PCollection
    rejects: beam.PCollection


class Composite(beam.PTransform):
    """A transform that takes or gives a tuple of collections, which Beam warns of as a type hint."""

    def default_type_hints(self) -> IOTypeHints:
        return IOTypeHints.empty()


class SplitRejects(Composite):
    """Separates the Rejects in a collection from the rest."""

    def expand(self, mixed: beam.PCollection) -> Outcome:
        return Outcome(*(mixed | beam.Partition(_is_reject, 2)))


def _is_reject(element: object, _: int) -> int:
    return int(isinstance(element, Reject))


class Start(beam.PTransform):
    """Starts a pipeline from a few elements, on one worker. Create takes three transforms for that."""

    def __init__(self, elements: Iterable[object], element_type: object = Any) -> None:
        super().__init__()
        self._elements, self._type = list(elements), element_type

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return begin | beam.Impulse() | beam.ParDo(_Give(self._elements)).with_output_types(self._type)


class _Give(beam.DoFn):
    def __init__(self, elements: Sequence[object]) -> None:
        self._elements = elements

    def process(self, _):  # type: ignore[no-untyped-def]  # Beam would check hints against the caller's type.
        return self._elements


class Spread(beam.PTransform):
    """Starts a pipeline from units of work, dealt evenly to the workers."""

    def __init__(self, units: Iterable[object]) -> None:
        super().__init__()
        self._units = list(units)

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        if len(self._units) < 2:
            return Start(self._units).expand(begin)
        # Create ends with a Reshuffle, which runners deal in turn. Flink would hash keys of our own.
        return begin | beam.Create(self._units).with_output_types(Any)


class InTurn(beam.PTransform):
    """Deals out evenly what a GroupByKey gave: a few small elements, each of which stands for much work.

    The direct runner has done so already, and Dataflow moves work to idle machines. Flink hashes the keys,
    which leaves about a third of its workers without one when there are as many keys as workers.
    """

    def expand(self, units: beam.PCollection) -> beam.PCollection:
        if not isinstance(units.pipeline.runner, PortableRunner):
            return units
        # Each sender starts its turn at a worker of its own choice, so there must be only one.
        together = units | beam.WithKeys(0) | beam.GroupByKey()
        return together | beam.FlatMapTuple(lambda _, grouped: grouped) | beam.Reshuffle()


class ReadDataset(beam.PTransform):
    """The records of datasets that earlier pipelines wrote."""

    def __init__(self, *datasets: Dataset[Any]) -> None:
        super().__init__()
        self._parts = [(dataset, number) for dataset in datasets for number in range(dataset.partitions)]

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return begin | Spread(self._parts) | "Read" >> beam.FlatMapTuple(lambda d, number: d.read(number))


class WriteDataset(Composite):
    """Stores records by `key`, and gives each partition's number once it can be read.

    It takes a collection, or a tuple of them: the direct runner would flatten those in the driver's memory.
    """

    def __init__(self, dataset: Dataset[Any], key: PartitionKey | None = None) -> None:
        super().__init__()
        self._dataset = dataset
        self._key: PartitionKey = key or (lambda _: 0)

    def expand(self, records: beam.PCollection | tuple[beam.PCollection, ...]) -> beam.PCollection:
        dataset, key = self._dataset, self._key
        if dataset.partitions > MAX_FAN_OUT:
            coarse = Dataset(files.join(dataset.folder, SCRATCH), dataset.record_type, MAX_FAN_OUT)
            records = (
                records
                | WriteDataset(
                    coarse, lambda r: dataset.partition_of(key(r)) * MAX_FAN_OUT // dataset.partitions
                )
                | "Reread" >> beam.FlatMap(lambda i: coarse.read(i))
            )
        addresses = tuple[int, Any]
        inputs = records if isinstance(records, tuple) else (records,)
        segments = [
            each | f"Write{number}" >> beam.ParDo(_WriteSegments(dataset, key)).with_output_types(addresses)
            for number, each in enumerate(inputs)
        ]
        blanks = [(partition, None) for partition in range(dataset.partitions)]
        every = inputs[0].pipeline | Start(blanks, addresses)
        written = (every, *segments) | beam.Flatten() | beam.GroupByKey() | beam.Map(_commit, dataset)
        return written | InTurn() if dataset.partitions > 1 else written


class _WriteSegments(beam.DoFn):
    def __init__(self, dataset: Dataset[Any], key: PartitionKey) -> None:
        self._dataset, self._key = dataset, key

    def start_bundle(self) -> None:
        self._writer = SegmentWriter(self._dataset)

    def process(self, record: Any) -> list[Any] | None:
        self._writer.add(self._dataset.partition_of(self._key(record)), record)
        return self._writer.flush() if self._writer.buffered_bytes >= FILE_BYTES else None

    def finish_bundle(self) -> Iterator[Any]:
        yield from map(GlobalWindows.windowed_value, self._writer.flush())


def _commit(group: tuple[int, Iterable[Segment | None]], dataset: Any) -> int:
    partition, segments = group
    dataset.commit(partition, filter(None, segments))
    return partition


class Keep(beam.PTransform):
    """Records to the dataset, of one partition, that then has them.

    Each step that needs them all reads them from there. The direct runner would hold a copy for each.
    """

    def __init__(self, dataset: Dataset[Any]) -> None:
        super().__init__()
        self._dataset = dataset

    def expand(self, records: beam.PCollection) -> beam.PCollection:
        return records | WriteDataset(self._dataset) | beam.Map(lambda _, dataset: dataset, self._dataset)


class WhenAllWritten(beam.PTransform):
    """Takes the outputs of several WriteDatasets, and gives each partition's number once."""

    def _extract_input_pvalues(self, written: Sequence[beam.PCollection]) -> tuple[object, object]:
        """As Flatten does. Beam would take a list for the elements of one collection."""
        return tuple(written), tuple(written)

    def expand(self, written: Any) -> beam.PCollection:
        keyed = written | beam.Flatten() | beam.Map(lambda i: (i, None)).with_output_types(tuple[int, Any])
        return keyed | beam.GroupByKey() | beam.Keys() | InTurn()


class WriteTotals(beam.PTransform):
    """Adds up mappings of counts into one JSON file. Unlike Beam's metrics, this is exact under retry."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def expand(self, counts: beam.PCollection) -> beam.PCollection:
        path = self._path
        totals = counts | beam.CombineGlobally(_AddCounts())
        return totals | "Write" >> beam.Map(lambda total: files.write_json(path, total))


class _AddCounts(beam.CombineFn):
    def create_accumulator(self) -> Counter[str]:
        return Counter()

    def add_input(self, total: Counter[str], counts: Mapping[str, int]) -> Counter[str]:
        total.update(counts)
        return total

    def merge_accumulators(self, totals: Iterable[Counter[str]]) -> Counter[str]:
        return reduce(self.add_input, totals, Counter())

    def extract_output(self, total: Counter[str]) -> object:
        return dict(sorted(total.items()))


class WriteRejects(beam.PTransform):
    """Stores a step's rejects, and their counts by reason, where `rejects_of` finds them."""

    def __init__(self, step_folder: str) -> None:
        super().__init__()
        self._dataset = rejects_of(step_folder)

    def expand(self, rejects: beam.PCollection) -> beam.PCollection:
        reasons = rejects | "Reasons" >> beam.Map(lambda reject: {reject.reason: 1})
        _ = reasons | WriteTotals(files.join(self._dataset.folder, "reasons.json"))
        return rejects | WriteDataset(self._dataset)


def rejects_of(step_folder: str) -> Dataset[Reject]:
    return Dataset(files.join(step_folder, "rejects"), Reject)


def count_reasons(rejects: Iterable[Dataset[Reject]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for dataset in rejects:
        total.update(files.read_json(files.join(dataset.folder, "reasons.json")))
    return dict(total.most_common())
