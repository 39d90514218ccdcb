"""The full method on ordinary prose, with the real models."""

import csv
import json

import pytest

import knowitall
from knowitall.cli import main
from tests.chat_server import Chat, completion
from tests.made_corpus import manifest, probabilities, table

ONE = knowitall.RunnerSettings(workers=1)
CLASSES = """
classes:
  City: {names: [city, town]}
  Drug:
  Test: {names: [test], description: a medical examination or scan}
  Senator:
  Volcano:
  Year:
"""
NOTES = [
    "He was given metformin for two years, and then insulin.",
    "Her doctor prescribed insulin, and stopped the metformin.",
    "The clinic stocks drugs such as statins. A statin was prescribed in 2019.",
    "Tests such as magnetic resonance imaging (MRI) were ordered. The MRI showed nothing.",
    "Senator Ida Brandt flew from Chicago to Denver.",
    *(f"Cities such as Ghent and Bruges have canals. Draft {word}." for word in ("one", "two", "three")),
    "We passed towns such as Vellmark on the way.",
]
RELATIONS = """
classes:
  Company:
  City:
  Person:
  Date: {type: date}
  Price: {type: price}
relations:
  bought: {arguments: [Company, Company], phrases: [bought]}
  deal: {arguments: [Company, Company, Price, Date], phrases: [bought]}
  basedIn: {arguments: [Company, City], phrases: [is based in]}
  runs: {arguments: [Person, Company], names: [chief executive]}
"""
NEWS = [
    "Harlix bought Pemberly for $1.5 billion in March 2021.",
    "In March 2021, Harlix paid $1,500 million to acquire Pemberly.",
    "The software maker Oskara was taken over by Trendal.",
    "Wyndam plans to buy Corlis.",
    "Ebbrook did not buy Fenmore.",
    "Galtero is a company that makes pumps. It is based in Boston.",
    "Dallas-based Irvex cut its prices.",
    "Jantrel CEO Maria Lopez spoke on Monday.",
    "Spain bought Florida in 1783.",
]


def discover(folder, focus, texts, sites=None, **settings):
    rows = (
        {"url": f"https://{s}.example/{n}", "text": t}
        for n, (s, t) in enumerate(zip(sites or ["a"] * len(texts), texts, strict=True))
    )
    folder.mkdir(exist_ok=True)
    (folder / "text.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "focus.yaml").write_text(focus)
    options = {"runner": ONE, "settings": knowitall.DiscoverSettings(**settings)}
    knowitall.discover(folder / "focus.yaml", corpus=folder / "text.jsonl", out=folder / "run", **options)
    return folder / "run"


def believed(run, predicate):
    return {name for name, probability in probabilities(run, predicate).items() if probability >= 0.5}


def fact(run, predicate, *arguments):
    (found,) = (
        f for f in table(run, "facts") if (f["predicate"], *f["arguments"]) == (predicate, *arguments)
    )
    return found


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return discover(tmp_path_factory.mktemp("notes"), CLASSES, NOTES)


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    return discover(tmp_path_factory.mktemp("news"), RELATIONS, NEWS)


def test_names_and_nouns_are_found_without_a_rule(notes):
    assert believed(notes, "City") == {"Chicago", "Denver", "Ghent", "Bruges", "Vellmark"}
    assert {"metformin", "insulin"} <= believed(notes, "Drug")
    assert believed(notes, "Senator") == {"Ida Brandt"}
    assert believed(notes, "Volcano") == set()
    assert "Cities" not in probabilities(notes, "City")


def test_the_kind_of_each_class_is_inferred(notes):
    classes = manifest(notes)["settings"]["focus"]["classes"]
    assert (classes["City"]["proper"], classes["Drug"]["proper"]) == (True, False)
    assert probabilities(notes, "Year").keys() == {"2019"}


def test_a_plural_and_an_abbreviation_are_the_same_fact(notes):
    assert fact(notes, "Drug", "statin")["aliases"] == ["statins"]
    assert fact(notes, "Test", "magnetic resonance imaging")["aliases"] == ["MRI"]
    assert "MRI" not in probabilities(notes, "Test")


def test_explain_names_the_evidence_in_words(notes, capsys):
    assert main(["explain", str(notes), "metformin"]) == 0
    assert "the kind of thing that the reader takes it for" in capsys.readouterr().out


def test_repetition_by_a_template_or_by_one_site_adds_nothing_sure(tmp_path):
    honest = [
        f"They flew from {city} to Paris."
        for city in ("Rome", "Oslo", "Lima", "Cairo", "Tokyo", "Quito", "Perth", "Bern")
    ]

    def believed_after(copies):
        texts = [*honest, *(f"We know towns such as Zorvik well. Page {n}." for n in range(copies))]
        sites = [*(f"site{n}" for n in range(8)), *["spam"] * copies]
        (folder := tmp_path / str(copies)).mkdir()
        return probabilities(discover(folder, "classes: [City]", texts, sites), "City")["Zorvik"]

    assert believed_after(200) == pytest.approx(believed_after(1), abs=0.05)


def test_relations_are_found_as_people_write_them_and_only_if_they_hold(news):
    assert believed(news, "bought") == {"Harlix | Pemberly", "Trendal | Oskara"}
    assert believed(news, "basedIn") == {"Galtero | Boston", "Irvex | Dallas"}
    assert believed(news, "runs") == {"Maria Lopez | Jantrel"}


def test_the_evidence_of_a_pronoun_has_both_sentences(news):
    id_ = fact(news, "basedIn", "Galtero", "Boston")["fact_id"]
    rows = [row for row in table(news, "evidence") if row["fact_id"] == id_]
    assert NEWS[5][:-1] in [row["sentence"][row["start"] : row["end"]] for row in rows]


def test_what_is_bought_is_likelier_a_company(news):
    parts = {c["part"]: c["log_odds"] for c in fact(news, "Company", "Pemberly")["contributions"]}
    assert parts["relations"] > 0


def test_two_spellings_of_a_value_are_one_fact_which_exports_as_a_number(news, tmp_path):
    assert (
        main(["export", str(news), "--predicate=deal", "--min-probability=0.5", f"--out={tmp_path}/a.csv"])
        == 0
    )
    (row,) = csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig"))
    assert (row["argument_1"], row["argument_2"], row["documents"]) == ("Harlix", "Pemberly", "2")
    assert (row["value_3"], row["unit_3"], row["value_4"]) == ("1500000000", "USD", "2021-03")


def test_a_server_can_be_the_reader_and_is_asked_nothing_twice(tmp_path):
    class OnlyQuill(Chat):
        def refuse(self, asked):
            return completion("A" if '"Quill"' in asked["messages"][-1]["content"] else "B")

    focus = "classes: [City]\nrelations: {faces: {arguments: [City, City], phrases: [faces]}}"
    with OnlyQuill() as server:
        run = discover(tmp_path, focus, ["Quill lies opposite Paris."], reader=server.url)
        assert believed(run, "City") == {"Quill"}
        asked = len(server.asked)
        (run / "run.json").write_text(json.dumps(manifest(run) | {"finished": False}))
        (run / "state/learn/done.json").unlink()
        discover_again = {"runner": ONE, "settings": knowitall.DiscoverSettings(reader=server.url)}
        knowitall.discover(tmp_path / "focus.yaml", corpus=tmp_path / "text.jsonl", out=run, **discover_again)
        assert len(server.asked) == asked > 0


def test_a_passive_is_not_believed_the_other_way_round(tmp_path):
    focus = "classes: [Company]\nrelations: {bought: {arguments: [Company, Company], phrases: [acquired]}}"
    text = "The chipmaker Quentis was taken over by Orlana Systems in 2019 for $2.1 billion."
    found = probabilities(discover(tmp_path, focus, [text]), "bought")
    assert found.get("Quentis | Orlana Systems", 0) < 0.3 < found["Orlana Systems | Quentis"]
