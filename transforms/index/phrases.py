"""A shard's tantivy index, which finds and counts exact phrases.

Case is kept, so "Nice" is not "nice". Each sentence is a value of its own, so no phrase crosses a full stop.
"""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

import tantivy
from tantivy import Occur

from schemas.corpus import Document
from schemas.errors import InputError
from schemas.search import Query
from transforms.index.keys import KeyWriter
from transforms.index.store import Shard
from transforms.language.sentences import split_sentences
from transforms.storage import files

INDEX_FORMAT = 1
"""Covers the files and the tokenizer, since a query must be cut as its index was."""

_TOKENIZER = f"cased-{INDEX_FORMAT}"
_KEYS, _GRAMS = "keys-1", "grams-2"
"""Files beside the index, which can do without them. Other hashes would need other names."""
_MAX_WORD_BYTES = 80
_WRITER_BYTES = 200_000_000


@cache
def _analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    return builder.filter(tantivy.Filter.remove_long(_MAX_WORD_BYTES)).build()


@cache
def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name=_TOKENIZER)
    return builder.add_unsigned_field("id", fast=True).build()


@contextmanager
def write_index(shard: Shard) -> Iterator[Callable[[Document], None]]:
    with tempfile.TemporaryDirectory(prefix="knowitall-") as scratch:
        index = tantivy.Index(_schema(), scratch)
        # By default a thread reloads after a commit, and writes a lock file while the folder is removed.
        index.config_reader("manual")
        index.register_tokenizer(_TOKENIZER, _analyzer())
        writer, keys = index.writer(_WRITER_BYTES, num_threads=1), KeyWriter()

        def add(document: Document) -> None:
            entry = tantivy.Document(text=split_sentences(document.text))
            entry.add_unsigned("id", int(document.id, 16))
            writer.add_document(entry)
            keys.add(document.text)

        try:
            yield add
            writer.commit()
        finally:
            writer.wait_merging_threads()
        for file, content in zip((_KEYS, _GRAMS), keys.finish(), strict=True):
            Path(scratch, file).write_bytes(content)
        # A name of its own, so that two attempts at one shard never mix their files.
        name = uuid.uuid4().hex
        for path in Path(scratch).glob("[!.]*"):
            with (
                path.open("rb") as source,
                files.create_unguarded(files.join(shard.folder, name, path.name)) as target,
            ):
                shutil.copyfileobj(source, target)
    stored = {"format": INDEX_FORMAT, "folder": name, "beside": [_KEYS, _GRAMS]}
    files.write_json(files.join(shard.folder, "index.json"), stored)


def _stored(shard: Shard) -> tuple[str, list[str]]:
    """The index's folder, and the names of the files beside it."""
    stored = files.read_json(files.join(shard.folder, "index.json"))
    if stored["format"] > INDEX_FORMAT:
        raise InputError(f"{shard.folder}: the index is from a later release. Upgrade knowitall.")
    return files.join(shard.folder, stored["folder"]), stored.get("beside", [])


def keys_path(shard: Shard) -> str | None:
    folder, beside = _stored(shard)
    return files.join(folder, _KEYS) if _KEYS in beside else None


def certain_words(phrase: str) -> str:
    """Those that every match has. Capitalising a word such as "ßeta" changes its ASCII letters."""
    if phrase.isascii() and len(phrase) < _MAX_WORD_BYTES:
        return phrase
    words = _analyzer().analyze(phrase)
    return " ".join(words[1:] if words and words[0].islower() and not words[0].isascii() else words)


def _parts(phrase: str) -> list[str]:
    return [part for part in split_sentences(phrase) if _analyzer().analyze(part)] or [phrase]


class PhraseIndex:
    def __init__(self, shard: Shard) -> None:
        folder, self._beside = _stored(shard)
        self._folder = files.local_folder(folder)
        index = tantivy.Index.open(str(self._folder))
        index.config_reader("manual")
        self._searcher = index.searcher()
        self.lookups = 0

    @cached_property
    def grams(self) -> bytes:
        """For `ruled_out`. A shard of the first release rules nothing out."""
        return Path(self._folder, _GRAMS).read_bytes() if _GRAMS in self._beside else b"\xff"

    def count(self, phrases: Sequence[str]) -> int:
        """How many documents have all of the phrases."""
        self.lookups += 1
        query = _lookup(*phrases)
        if isinstance(query, str):
            return self._searcher.doc_freq("text", query)
        # An order by a field turns scoring off.
        count: int = self._searcher.search(query, 1, order_by_field="id").count  # type: ignore[attr-defined]
        return count

    def find(self, query: Query) -> list[str]:
        """The ids of the matching documents, in order."""
        # A phrase such as "Asst. Prof." was cut as the text was.
        query = replace(query, phrases=tuple(part for phrase in query.phrases for part in _parts(phrase)))
        most = max(1, self._searcher.num_docs)
        hits = self._searcher.search(_query(query), most, count=False, order_by_field="id").hits
        return sorted(f"{number:016x}" for number, _ in hits)


@lru_cache(maxsize=50_000)
def _lookup(*phrases: str) -> str | tantivy.Query:
    """The one word whose count the index has ready, or else a query. Common names recur in every shard."""
    words = _analyzer().analyze(phrases[0]) if len(phrases) == 1 else []
    return words[0] if len(words) == 1 and not words[0].islower() else _query(Query(phrases))


def _query(query: Query) -> tantivy.Query:
    clauses = [(Occur.Must, _phrase(phrase)) for phrase in query.phrases]
    clauses += [(Occur.MustNot, _phrase(phrase)) for phrase in query.excluded]
    return clauses[0][1] if len(clauses) == 1 else tantivy.Query.boolean_query(clauses)


def _phrase(text: str) -> tantivy.Query:
    words = _analyzer().analyze(text)
    if not words:
        return tantivy.Query.empty_query()
    if not words[0].islower():
        return _words(words)
    opening = [words[0].capitalize(), *words[1:]]  # As it stands at the start of a sentence.
    return tantivy.Query.boolean_query([(Occur.Should, _words(w)) for w in (words, opening)])


def _words(words: list[str]) -> tantivy.Query:
    if len(words) == 1:
        return tantivy.Query.term_query(_schema(), "text", words[0], "basic")
    return tantivy.Query.phrase_query(_schema(), "text", [*words])
