"""Corpus reading as PTransforms."""

from collections.abc import Iterator, Sequence

import apache_beam as beam

from schemas.corpus import CorpusFile, Page, ReadOptions, Reject
from transforms.corpus.documents import to_document
from transforms.corpus.formats import read_slice
from transforms.corpus.listing import WorkUnit, pack
from transforms.corpus.sampling import choose_files, keeps
from transforms.storage.beam import Composite, Outcome, SplitRejects, Spread


class ReadPages(Composite):
    """Reads files into Pages, with a Reject for everything that is skipped."""

    def __init__(self, corpus: Sequence[CorpusFile], options: ReadOptions, workers: int = 1) -> None:
        super().__init__()
        sample = choose_files(corpus, options.sample)
        self._units = [(unit, 1.0) for unit in pack(sample.whole, workers)]
        self._units += [(unit, options.sample) for unit in pack(sample.thinned, workers)]
        self._options = options

    def expand(self, begin: beam.pvalue.PBegin) -> Outcome:
        outcome: Outcome = (
            begin | Spread(self._units) | beam.FlatMap(_read_unit, self._options) | SplitRejects()
        )
        return outcome


def _read_unit(work: tuple[WorkUnit, float], options: ReadOptions) -> Iterator[Page | Reject]:
    unit, share = work
    for piece in unit.slices:
        for read in read_slice(piece, options):
            if share == 1 or not isinstance(read, Page) or keeps(read, share):
                yield read


class ConvertToDocuments(Composite):
    """Turns Pages into Documents of running text."""

    def expand(self, pages: beam.PCollection) -> Outcome:
        outcome: Outcome = pages | "Convert" >> beam.Map(lambda page: to_document(page)) | SplitRejects()
        return outcome
