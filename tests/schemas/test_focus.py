import pytest

from schemas.errors import InputError
from schemas.focus import focus_of_classes, load_focus

CLEAN = """classes:
  City: {names: [city, town], seeds: [Oslo, São Paulo]}
  SportsTeam: {names: [sports team]}
relations:
  basedIn: {arguments: [SportsTeam, City], phrases: [is based in]}
"""


def load(folder, text, encoding="utf-8"):
    (folder / "focus.yaml").write_bytes(text.encode(encoding))
    return load_focus(folder / "focus.yaml")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("classes", "Classes").replace("names", "Names"), "utf-8"),
        (CLEAN.replace("[city, town]", '"city,  town"'), "utf-8"),
        (CLEAN.replace(" {names: [sports team]}", ""), "utf-8"),
        (CLEAN.replace("[is based in]", "[“is based in”]"), "utf-8"),
    ],
)
def test_a_focus_as_people_type_it_equals_the_clean_one(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == load(tmp_path, CLEAN)


def test_seeds_come_from_a_file_beside_the_focus(tmp_path):
    (tmp_path / "towns.csv").write_text(
        "City;Population\r\nOslo;700000\r\n\r\nSão Paulo;12000000\r\n", "utf-8-sig"
    )
    assert load(tmp_path, CLEAN.replace("[Oslo, São Paulo]", "towns.csv")) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[SportsTeam, City]", "[SportsTeam, Cty]", r"yaml:5:.*'Cty' is not one of the classes.*City"),
        ("[Oslo, São Paulo]", "absent.csv", r"yaml:2:.*there is no file"),
        ("[Oslo, São Paulo]", "[[Oslo, Norway]]", r"yaml:2:.*expected one name"),
        ("seeds: [Oslo, São Paulo]", "contexts: [mayor of]", r"yaml:2:.*a context has X once"),
        ("seeds: [Oslo, São Paulo]", "description: a town, large or small", r"yaml:2:.*Put quotes around"),
        ("basedIn", "City", r"yaml:5:.*a class has this name too"),
        ("basedIn", "based in", r"yaml:5:.*as one word"),
        ("classes:", "version: 2\nclasses:", r"yaml:1:"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, CLEAN.replace(old, new))


def test_classes_on_the_command_line_are_called_after_their_first_names():
    assert focus_of_classes(["sports team, club"]).classes["SportsTeam"].names == ("sports team", "club")
    with pytest.raises(InputError, match="each class once"):
        focus_of_classes(["city", "city,town"])


def test_a_type_may_have_a_capital():
    assert load_focus({"classes": {"Sum": {"Type": "Price"}}}).classes["Sum"].type == "price"
