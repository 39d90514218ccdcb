import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.corpus import Document
from transforms.names.aliases import alias_votes, elect, long_form
from transforms.names.nouns import noun_spans
from transforms.names.spans import name_atoms, name_spans

ORDINARY = {"yesterday", "american", "senator", "born", "shell", "speed"}


def names(text):
    return {text[span.start : span.end] for span in name_spans(text, name_atoms(text), ORDINARY)}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("We met Friends of the Earth and Acme.", {"Friends of the Earth", "Acme", "Earth"}),
        ("He flew to Trinidad and Tobago.", {"Trinidad and Tobago", "Trinidad", "Tobago"}),
        ("It thanked Norlen CEO Ida Brandt.", {"Norlen", "Ida Brandt"}),
        ("It thanked Ohio Gov. Ida Brandt.", {"Ohio", "Ida Brandt"}),
        ("Yesterday Ida Brandt spoke.", {"Ida Brandt"}),
        ('She saw "Of Mice and Men" twice.', {"Of Mice and Men"}),
        ("They flew Apollo 13 to the 1994 World Cup.", {"Apollo 13", "1994 World Cup", "World Cup"}),
        ("It won at the 2006 World Games in Speed.", {"2006 World Games", "2006 World Games in Speed"}),
        ("They sang 'Iron Gate' and Tale of a Town.", {"Iron Gate", "Tale of a Town"}),
        ("It is an Oslo-based firm in Rio de Janeiro.", {"Oslo", "Rio de Janeiro"}),
        ("iTunes sold the iPad Air to eBay-owned Norlen.", {"iTunes", "iPad Air", "eBay", "Norlen"}),
    ],
)
def test_each_reading_of_a_name_is_proposed(text, wanted):
    assert wanted <= names(text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It thanked Norlen CEO Ida Brandt.", {"Norlen", "Ida Brandt"}),
        ("Then Ida Brandt is Mayor of Oslo.", {"Ida Brandt", "Mayor", "Oslo"}),
        ("We met Norlen and Ohio Gov. Ida Brandt.", {"Norlen", "Ohio", "Ida Brandt"}),
        ("It bought Oslo-based Norlen.", {"Oslo", "Norlen"}),
        ("It lacks vitamin C. Oslo has some.", {"C", "Oslo"}),
        ("She left the U.S. He stayed.", {"U.S"}),
        ("We met Ida C. Brandt there.", {"Ida C. Brandt"}),
        ("RESULTS: Norlen won.", {"RESULTS", "Norlen"}),
    ],
)
def test_no_name_runs_across_an_office_a_participle_a_heading_or_a_sentence_end(text, wanted):
    assert names(text) == wanted


def test_a_year_after_an_article_is_part_of_its_noun_phrase():
    text = "In 1990 voters chose, and the 1997 general election came."
    found = {text[span.start : span.end] for span in noun_spans(text, "")[1]}
    assert "1997 general election" in found and "1990 voters" not in found


def test_a_unit_is_no_part_of_a_noun_phrase():
    text = "They had 5 mg/kg aspirin, 20 mL saline and 3 gas masks."
    found = {text[span.start : span.end] for span in noun_spans(text, "")[1]}
    assert found == {"aspirin", "saline", "gas", "masks", "gas masks"}


def test_an_everyday_word_that_opens_a_sentence_is_a_name_only_if_it_may_be_the_subject():
    assert names("Born in Oslo, she left. Shell bought it.") == {"Oslo", "Shell"}


def test_a_function_word_that_opens_a_sentence_is_no_name():
    assert names("In Oslo it rains. The Tarn is high. However, we go.") == {"Oslo", "Tarn"}


@given(
    st.lists(
        st.sampled_from(["The", "Oslo", "of", "and", "CEO", '"', ".", "Dr.", "13", "\n", "'s", "é", "-"])
    )
)
def test_spans_lie_in_the_text_and_are_not_empty(words):
    text = " ".join(words)
    spans = [*name_spans(text, name_atoms(text), ORDINARY), *noun_spans(text, "")[1]]
    assert all(
        0 <= span.start < span.end <= len(text) and text[span.start : span.end].strip() for span in spans
    )


@pytest.mark.parametrize("tagged", [True, False])
def test_a_noun_phrase_gives_the_terms_inside_it(spacy_model, tagged):
    text = "She developed acute renal failure after drug-induced bleeding, and took vitamin B6."
    found = {text[span.start : span.end] for span in noun_spans(text, spacy_model * tagged)[1]}
    assert {"acute renal failure", "renal failure", "drug", "bleeding", "vitamin B6"} <= found
    assert not any("developed" in term or "induced" in term for term in found)


@pytest.mark.parametrize(
    ("short", "before", "name"),
    [
        ("MRI", "We used magnetic resonance imaging", "magnetic resonance imaging"),
        ("BoE", "said the Bank of England", None),
        ("UN", "at the United Nations", "United Nations"),
        ("DOX", "were given doxorubicin", "doxorubicin"),
        ("USA", "in Austin, Texas", None),
        ("Acme", "a common maker", None),
    ],
)
def test_an_abbreviation_is_spelt_out_only_by_its_letters(short, before, name):
    assert long_form(short, before) == name


def test_other_names_need_two_votes_and_a_majority():
    text = "Bergen, also known as Old Harbour, has gates."
    assert list(alias_votes(Document("", "", "", "", text), name_atoms(text))) == [
        ("Old Harbour", "Bergen", 1)
    ]
    assert elect([("a", "A", 1)]) is None and elect([("a", "A", 2), ("b", "B", 2)]) is None
    assert elect([("a", "A", 1), ("a", "A", 1)]) == ("A", 2)


def test_the_first_words_of_a_name_are_no_alias_since_other_things_share_them():
    text = "Bergen Harbour, also known as Bergen, has gates."
    assert not list(alias_votes(Document("", "", "", "", text), name_atoms(text)))
