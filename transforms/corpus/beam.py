"""Corpus reading as PTransforms."""

from collections.abc import Iterator, Mapping, Sequence

import apache_beam as beam

from schemas.corpus import CorpusFile, Document, Page, ReadOptions, Reject, Unread
from schemas.identity import content_id
from transforms.corpus.digests import file_digest
from transforms.corpus.documents import to_document
from transforms.corpus.formats import read_slice
from transforms.corpus.listing import WorkUnit, pack_slices
from transforms.corpus.sampling import choose_files, keeps
from transforms.storage import files
from transforms.storage.beam import Composite, Outcome, SplitRejects, Spread


class ReadPages(Composite):
    """Reads files into Pages, with an Unread for everything that is skipped.

    `own_options` are by path. The files' digests, by origin, go to JSON files in `digests_folder`.
    """

    def __init__(
        self,
        corpus: Sequence[CorpusFile],
        options: ReadOptions,
        workers: int = 1,
        own_options: Mapping[str, ReadOptions] | None = None,
        digests_folder: str = "",
    ) -> None:
        super().__init__()
        sample = choose_files(corpus, options.sample)
        self._units = [(unit, 1.0) for unit in pack_slices(sample.whole, workers)]
        self._units += [(unit, options.sample) for unit in pack_slices(sample.thinned, workers)]
        self._arguments = options, own_options or {}, digests_folder

    def expand(self, begin: beam.pvalue.PBegin) -> Outcome:
        outcome: Outcome = (
            begin | Spread(self._units) | beam.FlatMap(_read_unit, *self._arguments) | SplitRejects()
        )
        return outcome


def _read_unit(
    work: tuple[WorkUnit, float], options: ReadOptions, own: Mapping[str, ReadOptions], digests_folder: str
) -> Iterator[Page | Unread]:
    unit, share = work
    digests = {}
    for piece in unit.slices:
        origin = piece.file.origin
        if digests_folder and piece.part == 0:
            digests[origin] = file_digest(piece.file)
        for read in read_slice(piece, own.get(piece.file.path, options)):
            if isinstance(read, Reject):
                yield Unread.of(read, origin)
            elif share == 1 or keeps(read, share):
                object.__setattr__(read, "origin", origin)  # A copy would cost a fifth of reading a row.
                yield read
    if digests:
        files.write_json(files.join(digests_folder, f"{content_id(min(digests))}.json"), digests)


class ConvertToDocuments(Composite):
    """Turns Pages into Documents of running text."""

    def expand(self, pages: beam.PCollection) -> Outcome:
        outcome: Outcome = pages | "Convert" >> beam.Map(lambda page: _convert(page)) | SplitRejects()
        return outcome


def _convert(page: Page) -> Document | Unread:
    document = to_document(page)
    return Unread.of(document, page.origin) if isinstance(document, Reject) else document
