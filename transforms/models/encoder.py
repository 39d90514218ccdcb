"""Running a prepared model. Each is loaded once a process, and uses one core."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from transforms.storage import files

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

MAX_TOKENS = 160
_BATCH_TOKENS = 400


class Encoder:
    def __init__(self, folder: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        path = files.local_folder(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path / "model.onnx", options, ["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(str(path / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        # A "<mask>" or "[SEP]" in a document stays text.
        self.tokenizer.encode_special_tokens = True

    def run(self, **inputs: Integers) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs

    def outputs(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Floats:
        """The model's first output for each text, or each pair of texts."""
        rows: dict[int, Floats] = {}
        for numbers, ids in batches([self._ids(text) for text in texts]):
            rows.update(zip(numbers, self.run(ids=ids)[0], strict=True))
        return np.array([rows[number] for number in range(len(texts))], np.float32)

    def _ids(self, text: str | tuple[str, str]) -> list[int]:
        first, second = (text, None) if isinstance(text, str) else text
        return list(self.tokenizer.encode(first, second).ids)


@cache
def load_encoder(folder: str) -> Encoder:
    return Encoder(folder)


def unload_encoders() -> None:
    """Gives their memory back to the system, with whatever else this process has freed."""
    import pyarrow as pa

    load_encoder.cache_clear()
    pa.system_memory_pool().release_unused()


def batches(texts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Integers]]:
    """Texts of equal length, with their numbers, so that no time goes on padding."""
    by_length = sorted(range(len(texts)), key=lambda number: len(texts[number]))
    for length, group in groupby(by_length, lambda number: len(texts[number])):
        numbers, size = list(group), max(1, _BATCH_TOKENS // length)
        for start in range(0, len(numbers), size):
            chosen = numbers[start : start + size]
            yield chosen, np.array([texts[number] for number in chosen], np.int64)


def embed(texts: Sequence[str], embedder: str) -> Floats:
    """A vector of length 1 for each text. Texts that mean much the same have a product near 1."""
    vectors = load_encoder(embedder).outputs(texts)
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def entailment(pairs: Sequence[tuple[str, str]], checker: str) -> Floats:
    """For each text and claim, the log odds that the text says what the claim does."""
    contradicts, entails, neither = load_encoder(checker).outputs(pairs).reshape(-1, 3).T
    log_odds: Floats = entails - np.logaddexp(contradicts, neither)
    return log_odds
