import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from knowitall.jobs.paths import as_sources
from schemas.corpus import ReadOptions
from schemas.errors import InputError

TEXTS = ["They toured cities such as Oslo.", "She saw towns such as Tartu."]
KINDS = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])


@pytest.fixture
def given(read):
    def run(corpus=(), texts=None, **options):
        (frame,) = as_sources(corpus, texts, ReadOptions(**options))
        return read("a.parquet", frame.parquet, **options)

    return run


def ids(got):
    return [document.row_id for document in got.documents]


@KINDS
def test_the_one_text_column_is_found_and_the_ids_are_kept(given, make):
    got = given(make({"ID": [7, 9], "author": ["Ann Lee", "Bo Chan"], "review": TEXTS}))
    assert (got.texts, ids(got), got.rejects) == (TEXTS, ["7", "9"], [])


@KINDS
def test_several_text_columns_are_listed_and_one_can_be_named(given, make):
    table = make({"question": TEXTS[::-1], "answer": TEXTS, "key": ["a", "b"]})
    with pytest.raises(InputError, match=r"several text columns \(question, answer\).*text_field="):
        given(table)
    got = given(table, text_field="answer", id_field="key")
    assert (got.texts, ids(got)) == (TEXTS, ["a", "b"])


def test_an_index_stands_for_ids_and_odd_columns_do_no_harm(given):
    table = pd.DataFrame({0: [*TEXTS, float("nan")], "odd": [object(), 1, "x"]}, index=[5, "b", 6])
    got = given(table)
    assert (got.texts, ids(got), got.reasons) == (TEXTS, ["5", "b"], ["no text field"])
    assert ids(given(texts=table[0])) == ["5", "b"]


@pytest.mark.parametrize("make", [list, iter, pd.Series, pl.Series, pa.array])
def test_texts_are_numbered_from_0(given, make):
    got = given(texts=make(TEXTS))
    assert (got.texts, ids(got)) == (TEXTS, ["0", "1"])


def test_one_string_is_one_text_whatever_it_holds(given):
    assert given(texts="Smile \ud83d").texts == ["Smile \ufffd"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": []}, "there is none"),
        ({"texts": [1, 2]}, "expected strings, not int"),
        ({"texts": pd.DataFrame({"text": TEXTS})}, "as corpus="),
        ({"corpus": pd.Series(TEXTS)}, "as texts="),
        ({"corpus": pd.DataFrame({"text": []})}, "no rows"),
        ({"corpus": pd.DataFrame({"n": [1], "town": ["Oslo"]})}, "The fields are: n, town"),
        ({"corpus": {"text": TEXTS}}, "not a dict"),
    ],
)
def test_what_is_no_corpus_is_named(given, arguments, message):
    with pytest.raises(InputError, match=message):
        given(**arguments)
