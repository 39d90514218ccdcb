import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import user_files
from schemas.errors import InputError
from schemas.focus import load_focus
from schemas.user_files import decode_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "classes:\n  City: {names: [city]}\nproper: false\n",
            r":3:1: .*'proper' does not belong at this level",
        ),
        ("classes:\n  City: {names: [city], propr: false}\n", r":2:25: .*Did you mean 'proper'\?"),
    ],
)
def test_a_misplaced_key_is_told_from_a_misspelt_one(tmp_path, text, message):
    (tmp_path / "focus.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_focus(tmp_path / "focus.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "classes:\n" + "".join(f"  C{n}: [a, b]\n" for n in range(90_000)),
            ":202: classes: .* limit of 200",
        ),
        (
            "classes:\n  City:\n    names:\n" + "    - town\n" * 150_000,
            ":54: classes.City.names: .* limit of 50",
        ),
        ("classes:\n  City: [" + "town, " * 250_000 + "]", ":2: classes.City: .* limit of 50"),
        ("classes:\n  City: {seeds: [" + "a, " * 500_000 + "]}", "more than 500,000 values"),
        ("classes: " + "[" * 60 + "a, " * 500_000, "more than 50 deep"),
    ],
    ids=["classes", "names", "short-form", "values", "depth"],
)
def test_a_large_focus_past_the_limits_is_refused_before_it_is_parsed(tmp_path, monkeypatch, text, message):
    monkeypatch.delattr(user_files, "YAML")
    (tmp_path / "focus.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_focus(tmp_path / "focus.yaml")


def test_a_large_focus_within_the_limits_is_read(tmp_path):
    seeds = ", ".join(f"A town with the number {n}" for n in range(1000))
    (tmp_path / "focus.yaml").write_text(f"classes:\n  City: {{seeds: [{seeds}, No, tel:, 010]}}")
    assert load_focus(tmp_path / "focus.yaml").classes["City"].seeds[1000:] == (("No",), ("tel:",), ("10",))


@given(st.integers(0x80, 0xFF), st.integers(0, 24))
def test_a_stray_byte_in_utf_8_costs_one_character(byte, place):
    before, after = "They flew from Lisbon to"[:place], " São Paulo."
    assert decode_text(before.encode() + bytes([byte]) + after.encode()) == f"{before}\ufffd{after}"


@pytest.mark.parametrize("text", ["They saw Sã", "São Paulo is “big”", "It was —", "東京", "Smile 😀"])
def test_utf_8_that_is_cut_inside_its_last_character(text):
    assert decode_text(text.encode()[:-1]) == text[:-1] + "\ufffd"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Директор", "cp1251"),
        ("Директор завода посетил Москву.", "koi8-r"),
        ("東京や大阪などの都市を訪問しました。", "shift_jis"),
        ("They saw cities such as 東京 and 大阪.", "shift_jis"),
        ("我们访问了北京和上海等城市。", "gbk"),
        ("Zwiedziliśmy Łódź i Gdańsk, a później jeszcze Poznań. Było świetnie, choć zimno.", "cp1250"),
        ("It costs £5 – that’s all.", "cp1252"),
        ("Plain words. " * 20_000 + "São Paulo", "cp1252"),
        ("A café.", "cp1252"),
        ("Zürich", "utf-16"),
        ("Zürich \ufffd\ufffd", "utf-8-sig"),
    ],
    ids=lambda value: value[:12],
)
def test_text_in_an_encoding_that_nothing_states(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_endless_nesting_is_refused(tmp_path):
    (tmp_path / "focus.yaml").write_text("classes: " + "[" * 1_500_000)
    with pytest.raises(InputError, match="more than 50 deep"):
        load_focus(tmp_path / "focus.yaml")
