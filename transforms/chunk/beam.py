"""Chunking as a PTransform."""

from collections.abc import Iterable, Iterator

import apache_beam as beam

from transforms.chunk.phrases import TaggedSentence
from transforms.chunk.tagger import tag_sentences
from transforms.chunk.tokens import Sentence
from transforms.language.model import find_model

_BATCH = 256


class ChunkNounPhrases(beam.PTransform):
    """Tags sentences, given as strings. Each result has `noun_phrases()`, and `text(first, end)` for them.

    `model` is a spaCy model's folder that workers can read; by default, the one found on this machine.
    """

    def __init__(self, model: str | None = None) -> None:
        super().__init__()
        self._model = model or find_model()

    def expand(self, sentences: beam.PCollection) -> beam.PCollection:
        return sentences | beam.BatchElements(_BATCH, _BATCH) | beam.FlatMap(_tag, self._model)


def _tag(batch: Iterable[str | Sentence], model: str) -> Iterator[TaggedSentence]:
    yield from tag_sentences([Sentence(item) if isinstance(item, str) else item for item in batch], model)
