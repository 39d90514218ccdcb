"""Hashes of a shard's words, which tell without a lookup that it lacks a phrase.

*Keys* route a request: they stand for words, and for neighbouring capitalised words. *Grams* then spare
most of its lookups: they are two bits for each run of two or three words that has a capitalised one.

A word here is a run of ASCII letters and digits, in either case. Wherever the index matches a phrase, the
text has the phrase's words in a row, so a hash can err only by letting a lookup through.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

KEY = np.dtype("<u4")
NO_KEY = -1

_IS_LETTER = bytes(chr(byte) in ascii_letters + digits for byte in range(256))
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_LOWER_CASE = np.uint64(0x2020202020202020)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_MAX_PAIR_DISTANCE = 3  # Republic of the Congo
_MOST_BITS, _BITS_FOR_ONE_BATCH, _FEWEST_BITS = 2**26, 2**22, 2**10
_SPARSE = 1 / 16
_BATCH_CHARACTERS = 2**17

_Hashes = NDArray[np.uint32]
_Found = tuple[NDArray[np.intp], NDArray[np.intp], _Hashes]
"""The first words, last words and hashes of one kind of key or gram."""


def _mix(first: _Hashes, second: _Hashes) -> _Hashes:
    return first * np.uint32(0x85EBCA6B) + second


def _bits_for(grams: _Hashes, size: int) -> _Hashes:
    """Two rows of places, which lie close together and so cost one read from memory."""
    return np.stack([grams, grams ^ (grams >> 26)]) & np.uint32(size - 1)


class _Words:
    """The words of many texts at once, since the whole corpus passes through here."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._encoded = [text.encode("utf-8", "replace") for text in texts]
        data = b" ".join([b"", *self._encoded, b" " * 8])
        letters = np.frombuffer(data.translate(_IS_LETTER), np.bool_)
        edges = np.flatnonzero(letters[1:] != letters[:-1])
        self._starts, self.lengths = edges[::2] + 1, edges[1::2] - edges[::2]
        # A word's hash is that of its first eight bytes and its length.
        heads = np.ndarray(len(data) - 7, "V8", data, strides=1)[self._starts].view("<u8")
        self.capital = heads.astype(np.uint8) - np.uint8(ord("A")) < 26
        heads |= _LOWER_CASE
        heads &= _FIRST_BYTES.take(self.lengths, mode="clip")
        heads *= _ODD
        heads += self.lengths.view(np.uint64)
        heads *= _ODD
        self.hashes = (heads >> np.uint64(32)).astype(KEY)

    @cached_property
    def text(self) -> NDArray[np.intp]:
        """Which text each word is in."""
        return np.searchsorted(np.cumsum([len(text) + 1 for text in self._encoded]), self._starts)

    def keys(self) -> Iterator[_Found]:
        """From the least selective kind on."""
        every, capitals = np.arange(len(self.hashes)), np.flatnonzero(self.capital)
        yield every, every, self.hashes
        yield capitals, capitals, ~self.hashes[capitals]
        near = np.flatnonzero(np.diff(capitals) <= _MAX_PAIR_DISTANCE)
        first, last = capitals[near], capitals[near + 1]
        yield first, last, _mix(self.hashes[first], self.hashes[last])

    def grams(self) -> Iterator[_Found]:
        hashes, has_capital = self.hashes, self.capital
        for reach in (1, 2):
            hashes = _mix(hashes[:-1], self.hashes[reach:])
            has_capital = has_capital[:-1] | self.capital[reach:]
            first = np.flatnonzero(has_capital)
            yield first, first + reach, hashes[first]


class KeyWriter:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._characters = 0
        self._keys = [np.empty(0, KEY)]
        self._grams = np.empty(0, np.bool_)

    def add(self, text: str) -> None:
        self._texts.append(text)
        self._characters += len(text)
        if self._characters >= _BATCH_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        if not self._grams.size:
            is_all = self._characters < _BATCH_CHARACTERS
            self._grams = np.zeros(_BITS_FOR_ONE_BATCH if is_all else _MOST_BITS, np.bool_)
        words = _Words(self._texts)
        self._texts, self._characters = [], 0
        self._keys.append(_distinct([hashes for _, _, hashes in words.keys()]))  # noqa: SIM118
        for _, _, hashes in words.grams():
            self._grams.put(_bits_for(hashes, self._grams.size), True)

    def finish(self) -> tuple[bytes, bytes]:
        """The keys in order, and the grams in as few bits as leave most of them unset."""
        self._flush()
        bits = np.packbits(self._grams, bitorder="little")
        while 8 * len(bits) > _FEWEST_BITS and np.bitwise_count(bits).sum() < _SPARSE * 8 * len(bits):
            bits = bits[: len(bits) // 2] | bits[len(bits) // 2 :]
        return _distinct(self._keys).tobytes(), bits.tobytes()


def _distinct(parts: Sequence[_Hashes]) -> _Hashes:
    """Several times as fast as np.unique."""
    keys = np.sort(np.concatenate(parts))
    return np.concatenate([keys[:1], keys[1:].compress(keys[1:] != keys[:-1])])


def best_keys(requests: Sequence[Sequence[str]]) -> list[int]:
    """For each request's names, the key that the fewest shards are likely to have, or NO_KEY."""
    words = _Words([name for names in requests for name in names])
    request_of = [number for number, names in enumerate(requests) for _ in names]
    best = [(0, 0, NO_KEY)] * len(requests)
    for kind, (first, last, hashes) in enumerate(words.keys()):
        lengths = words.lengths[first] + words.lengths[last]
        found = np.stack([words.text[first], words.text[last], lengths, hashes], axis=1)
        for name, other, length, key in found.tolist():
            if name == other:
                best[request_of[name]] = max(best[request_of[name]], (kind, length, key))
    return [key for _, _, key in best]


def grams_of(phrases: Sequence[str], labels: Sequence[int]) -> NDArray[np.uint32]:
    """A row for each gram of each phrase: the phrase's label, and the gram's hash. In order of the labels."""
    words, known = _Words(phrases), np.array(labels, KEY)
    rows = np.concatenate(
        [
            np.stack([known[words.text[first]], hashes], axis=1)[words.text[first] == words.text[last]]
            for first, last, hashes in words.grams()
        ]
    )
    return rows[np.argsort(rows[:, 0], kind="stable")]


def ruled_out(held: bytes, grams: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The labels of the phrases that have a gram which is not among a shard's."""
    bits = np.frombuffer(held, np.uint8)
    places = _bits_for(grams[:, 1], 8 * len(bits))
    first, second = bits.take(places >> 3) >> (places & 7).astype(np.uint8)
    return grams[:, 0].compress(first & second & 1 == 0)
