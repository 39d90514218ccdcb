"""Choosing a share of a corpus: the same share wherever the files lie and whoever reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from schemas.corpus import CorpusFile, Page
from schemas.identity import hash64
from transforms.corpus.listing import estimate_bytes

# A file is taken or left whole only if the sample has room for this many of its size.
_FEWEST_WHOLE_FILES = 30


class FileSample(NamedTuple):
    whole: list[CorpusFile]
    """Small files that were chosen. The other small files are never opened."""
    thinned: list[CorpusFile]
    """Files too large to stand for the corpus, of which `keeps` chooses pages."""


def choose_files(corpus: Sequence[CorpusFile], share: float) -> FileSample:
    if share >= 1:
        return FileSample(list(corpus), [])
    sizes = {file: estimate_bytes([file]) for file in corpus}
    largest = share * sum(sizes.values()) / _FEWEST_WHOLE_FILES
    small = [file for file in corpus if sizes[file] <= largest]
    # Files with nothing to read cost nothing, and keep their rows in the rejects.
    whole = [file for file in small if not sizes[file]]
    room = share * sum(sizes[file] for file in small)
    for file in sorted(small, key=lambda file: hash64(file.path.rpartition("/")[2], str(file.size))):
        if 0 < sizes[file] / 2 <= room:
            whole.append(file)
        room -= sizes[file]
    return FileSample(whole, [file for file in corpus if sizes[file] > largest])


def keeps(page: Page, share: float) -> bool:
    return hash64("sample", page.html or page.text) < share * 2**64
