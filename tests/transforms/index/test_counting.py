import json
from pathlib import Path

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to
from hypothesis import given
from hypothesis import strategies as st

from schemas.corpus import Document
from schemas.identity import content_id
from schemas.search import CountRequest, HitCounts
from transforms.index.beam import METRICS, EmbeddedEngine
from transforms.index.keys import KEY, NO_KEY, best_keys, grams_of, ruled_out
from transforms.index.phrases import PhraseIndex, certain_words, keys_path, write_index
from transforms.index.store import shards_in
from transforms.search.beam import LookUpHitCounts

TEXTS = [
    ["The city of New Haven is old. Ibuprofen helps.", "York is a city. So is São Paulo."],
    ["New roads lead to York, a haven. We took ibuprofen.", "The Bay of the Seals is near 東京."],
    ["City of New York, New York. Seals swim in the Bay."],
    [],
]
NAMES = [
    "New Haven",
    "New York",
    "York",
    "Bay of the Seals",
    "ibuprofen",
    "São Paulo",
    "東京",
    "Nowhere",
    "*",
]
REQUESTS = [
    *(CountRequest(name, (name,), (f"city of {name}", f"{name} is a city")) for name in [*NAMES, "York"]),
    CountRequest("pair", ("York", "São Paulo"), ("York",)),
]


def build(folder, texts):
    shards = tuple(shards_in(str(folder), len(texts)))
    for shard, own in zip(shards, texts, strict=True):
        with write_index(shard) as add:
            for text in own:
                add(Document(content_id(text), "", "", "", text))
    return shards


def count(shards, requests, scratch, workers=1):
    """Checks the counts against those of asking every shard, and gives the counters."""
    indexes = [PhraseIndex(shard) for shard in shards]

    def total(names, phrases):
        return sum(index.count(phrases) for index in indexes if index.count(names))

    expected = [
        HitCounts(r.key, total(r.names, r.names), {p: total(r.names, [p]) for p in r.phrases})
        for r in requests
    ]
    pipeline = beam.Pipeline(FnApiRunner())
    counted = (
        pipeline | beam.Create(requests) | LookUpHitCounts(EmbeddedEngine(shards, workers), str(scratch))
    )
    assert_that(counted.results, equal_to(expected))
    counters = pipeline.run().metrics().query(MetricsFilter().with_namespace(METRICS))["counters"]
    return {counter.key.metric.name: counter.committed for counter in counters}


@pytest.mark.parametrize(("without_keys", "buckets"), [(0, 1), (0, 4), (2, 4)])
def test_counts_are_those_of_asking_every_shard(tmp_path, without_keys, buckets):
    shards = build(tmp_path, TEXTS)
    for shard in shards[:without_keys]:
        path = Path(shard.folder, "index.json")
        stored = json.loads(path.read_text())
        for name in stored.pop("beside"):
            Path(shard.folder, stored["folder"], name).unlink()
        path.write_text(json.dumps(stored))
    assert count(shards, REQUESTS, tmp_path, buckets)["requests"] == len(REQUESTS)


def test_a_name_of_common_words_goes_only_to_its_shard(tmp_path):
    request = CountRequest("k", ("New Haven",), ("city of New Haven", "New Haven is a city"))
    assert count(build(tmp_path, TEXTS), [request], tmp_path) == {
        "requests": 1,
        "routed": 1,
        "lookups": 2,
        "found": 2,
    }


def test_no_requests_give_no_counts(tmp_path):
    assert count(build(tmp_path, TEXTS), [], tmp_path) == {}


WORDS = ["of", "Of", "ßeta", "Sseta", "élan", "Élan", "São", "McAdam", "a1", "X" * 90, "東京", "Interstellar"]
PHRASES = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "-", "_", ". ", "’"])), max_size=4
).map(lambda pairs: "".join(map("".join, pairs)))


@given(st.lists(PHRASES, min_size=1, max_size=6), st.lists(PHRASES, max_size=20))
def test_keys_and_grams_never_hide_a_match(tmp_path_factory, written, others):
    (shard,) = build(tmp_path_factory.mktemp("index"), [["".join(written)]])
    index, keys = PhraseIndex(shard), {NO_KEY, *np.fromfile(keys_path(shard), KEY).tolist()}
    phrases = [*written, *others, *WORDS]
    counts = [index.count([phrase]) for phrase in phrases]
    absent = ruled_out(index.grams, grams_of(list(map(certain_words, phrases)), range(len(phrases))))
    assert not any(counts[number] for number in absent)
    chosen = best_keys([[certain_words(phrase)] for phrase in phrases])
    assert all(key in keys for key, hits in zip(chosen, counts, strict=True) if hits)
