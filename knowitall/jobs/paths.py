"""Paths and corpora as Python callers give them."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from beam_pipelines.run.inputs import Source
from schemas.corpus import ReadOptions
from schemas.errors import InputError
from transforms.corpus.frames import Frame, frame_of_table, frame_of_texts, is_in_memory_table


class Table(Protocol):
    """A pandas or Polars DataFrame, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


PathLike = str | os.PathLike[str]
Corpus = PathLike | Table | Iterable[PathLike | Table | Frame]


def as_paths(paths: PathLike | Sequence[PathLike]) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


def as_sources(corpus: Corpus, texts: Iterable[str] | None, read: ReadOptions) -> list[Source]:
    is_many = (
        isinstance(corpus, Iterable) and not isinstance(corpus, str | dict) and not is_in_memory_table(corpus)
    )
    items: Any = corpus if is_many else [corpus]
    given = (item for item in items if item is not None and not (isinstance(item, str) and not item))
    sources = [_as_source(item, read) for item in given]
    return sources if texts is None else [*sources, frame_of_texts(texts, read)]


def _as_source(item: object, read: ReadOptions) -> Source:
    if isinstance(item, str | os.PathLike):
        return os.fspath(item)
    if isinstance(item, Frame):
        return item
    if is_in_memory_table(item):
        return frame_of_table(item, read)
    raise InputError(
        f"corpus: expected a path, or a pandas, Polars or Arrow table, not a {type(item).__name__}."
    )
