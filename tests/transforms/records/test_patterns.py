import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.corpus import Page
from schemas.ontology import OntologyError, WordList
from transforms.records.automaton import Automaton
from transforms.records.budget import Budget
from transforms.records.page import read_page
from transforms.records.patterns import PatternParser
from transforms.records.vocabulary import PatternVocabulary


def find(pattern, html):
    vocabulary = PatternVocabulary({"town": WordList(words=["York", "Salt Lake City"])})
    automaton = Automaton(PatternParser(vocabulary, {"pair": "<cap> <cap>"}).parse(pattern))
    page = read_page(Page("u", html=html))
    return page, automaton.find(vocabulary.symbols(page), 20, Budget(10**6))


def _extend(inner):
    return st.one_of(
        st.tuples(inner, inner).map(" ".join),
        st.tuples(inner, inner).map(lambda pair: f"({pair[0]} | {pair[1]})"),
        st.tuples(inner, st.sampled_from(["?", "*", "+", "{2}", "{1,3}"])).map(lambda p: f"({p[0]}){p[1]}"),
    )


@given(st.recursive(st.sampled_from("abc"), _extend, max_leaves=6), st.text("abc", max_size=7))
def test_token_patterns_match_what_regular_expressions_match(pattern, letters):
    regex, size = re.compile(pattern.replace(" ", "")), len(letters)
    spans = [(start, end) for start in range(size) for end in range(start + 1, size + 1)]
    assert find(pattern, " ".join(letters))[1] == [span for span in spans if regex.fullmatch(letters, *span)]


@pytest.mark.parametrize(
    ("pattern", "html", "expected"),
    [
        ("@town", "york, Salt Lake City, Salt Lake", ["york", "Salt Lake City"]),
        ("@town&<cap>", "york or York", ["York"]),
        ("<cap>&!@town", "York Leeds", ["Leeds"]),
        ("^ @pair $", "Ada King<br>by Ada King", ["Ada King"]),
        ("a !^ <word>", "a b<br>a<br>c", ["a b"]),
        ("% <number> %", "<b>1</b> 2 3", ["1"]),
        ('<number> ~"-" ~<number>', "1-2, 3 - 4", ["1-2"]),
        (r"/\d{5}/", "1234 12345", ["12345"]),
        ('"e-mail:"', "E-Mail: x", ["E-Mail:"]),
    ],
)
def test_syntax(pattern, html, expected):
    page, spans = find(pattern, html)
    assert [page.printed(*span) for span in spans] == expected


@given(st.text('ab()|?*+!&^$~%"<>{}@/,2 ', max_size=12))
def test_any_text_is_a_pattern_or_a_clear_error(pattern):
    try:
        page, spans = find(pattern, "a b 2")
    except OntologyError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert all(0 <= start < end <= len(page.tokens) for start, end in spans)
