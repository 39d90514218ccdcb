import bz2
import gzip
import lzma
from dataclasses import dataclass

import pytest

from schemas.corpus import Page, ReadOptions, Reject
from transforms.corpus.documents import to_document
from transforms.corpus.formats import read_slice, zstd
from transforms.corpus.listing import list_corpus, pack_slices

COMPRESSORS = {"gz": gzip.compress, "zst": zstd.compress, "bz2": bz2.compress, "xz": lzma.compress}


@dataclass
class Read:
    pages: list
    rejects: list

    @property
    def documents(self):
        return [to_document(page) for page in self.pages]

    @property
    def texts(self):
        """With brackets for title marks."""
        return [document.text.replace("\x02", "[").replace("\x03", "]") for document in self.documents]

    @property
    def reasons(self):
        return [reject.reason for reject in self.rejects]


@pytest.fixture
def read_path():
    def run(path, workers=1, **options):
        units = pack_slices(list_corpus(str(path)), workers, **({"unit_bytes": 64} if workers > 1 else {}))
        pieces = [piece for unit in units for piece in unit.slices]
        assert len(pieces) >= workers
        items = [item for piece in pieces for item in read_slice(piece, ReadOptions(**options))]
        return Read(*([item for item in items if isinstance(item, kind)] for kind in (Page, Reject)))

    return run


@pytest.fixture
def read(tmp_path, read_path):
    """Writes a file, compressed as its name says, and reads it. `keep` is the share that a cut leaves."""

    def run(name, content, keep=1.0, **options):
        data = content.encode() if isinstance(content, str) else content
        data = COMPRESSORS.get(name.rpartition(".")[2].lower(), bytes)(data)
        (tmp_path / name).write_bytes(data[: int(keep * len(data))])
        return read_path(tmp_path / name, **options)

    return run
