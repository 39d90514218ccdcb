import pytest

from schemas.corpus import Document
from schemas.identity import content_id
from schemas.search import Query
from transforms.index.phrases import PhraseIndex, write_index
from transforms.index.store import shards_in

TEXTS = [
    "The city of Nice is warm. Cities such as Lyon are not.",
    "It is a nice city. Of Paris we say nothing.",
    "We asked Asst. Insp. Brandt.",
    'She wrote "C++ AND you" in São Paulo.',
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    (shard,) = shards_in(str(tmp_path_factory.mktemp("index")), 1)
    with write_index(shard) as add:
        for text in TEXTS:
            add(Document(content_id(text), "", "", "", text))
    return PhraseIndex(shard)


@pytest.mark.parametrize(
    ("phrases", "count"),
    [
        (["city"], 2),
        (["Nice"], 1),
        (["city of Nice"], 1),
        (["cities such as Lyon"], 1),
        (["city of Paris"], 0),
        (["Nice", "Lyon"], 1),
        (["Nice", "Paris"], 0),
        (["São Paulo"], 1),
        (['"C++ AND you'], 1),
        (["Nice OR Paris"], 0),
        (["*"], 0),
    ],
)
def test_counts_keep_case_for_names_stay_in_a_sentence_and_know_no_syntax(index, phrases, count):
    assert index.count(phrases) == count


def test_a_query_finds_a_phrase_that_has_a_full_stop(index):
    assert index.find(Query(("Asst. Insp.",))) == [content_id(TEXTS[2])]


def test_a_query_may_exclude_phrases(index):
    assert list(index.find(Query(("city",), ("such as",)))) == [content_id(TEXTS[1])]
