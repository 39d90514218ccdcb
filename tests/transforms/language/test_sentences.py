from transforms.language.sentences import ABBREVIATIONS, OFFICES, boundary_within, split_sentences


def test_an_ordinary_word_ends_a_sentence_and_no_abbreviation_does():
    assert split_sentences("It is a city. It has a box. Go.") == ["It is a city", "It has a box", "Go."]
    for word in (*ABBREVIATIONS, *OFFICES):
        text = f"We met {word}. Smith"
        assert boundary_within(text, 0, len(text)) is None
        assert word not in ABBREVIATIONS or split_sentences(text) == [text]
