import json
import math
import os
import shutil

import pytest

import knowitall
from knowitall.cli import main
from runners.settings import RunnerSettings
from schemas.discover import DiscoverSettings
from schemas.facts import Verdict
from schemas.verdicts import Reviews, dump_reviews
from tests.made_corpus import FOCUS, make_world, manifest, probabilities, table, write_texts
from transforms.rules.parser import parse_rules

ONE = RunnerSettings(workers=1)
PAPER = DiscoverSettings(method="paper")
FULL = DiscoverSettings(max_reads=150)
WORLD = make_world()
KINDS = ("City", "River", "Country")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("discover")
    (folder / "focus.yaml").write_text(FOCUS)
    write_texts(folder / "all.jsonl", WORLD.texts)
    return folder


def run(home, name, corpus="all.jsonl", **options):
    options.setdefault("runner", ONE)
    options.setdefault("settings", FULL)
    knowitall.discover(
        home / "focus.yaml", corpus=home / corpus if corpus else (), out=home / name, **options
    )
    return home / name


@pytest.fixture(scope="module")
def paper(home):
    return run(home, "paper", settings=PAPER)


@pytest.fixture(scope="module")
def full(home):
    return run(home, "full")


def scores(folder):
    return {
        f["fact_id"]: (f["arguments"], f["documents"], round(f["probability"], 6))
        for f in table(folder, "facts")
    }


def test_the_papers_method_finds_what_rules_can_and_trains_on_it(paper):
    for kind in KINDS:
        found = probabilities(paper, kind)
        assert found.keys() == set(WORLD.names[kind]) - set(WORLD.unruled[kind])
        assert sorted(found.values())[len(found) // 2] > 0.9
        summary = manifest(paper)["predicates"][kind]
        assert summary["trained"] and summary["stopped"] == "every matching page was read"
        assert {seed for (seed,) in summary["seeds"]} <= found.keys()
    assert probabilities(paper, "capitalOf").keys() == {" | ".join(p) for p in [*WORLD.capitals.items()][:12]}


def test_contexts_find_members_that_no_rule_does_and_no_others(full):
    found = {kind: probabilities(full, kind) for kind in KINDS}
    for kind in KINDS:
        assert {name for name, probability in found[kind].items() if probability > 0.5} <= set(
            WORLD.names[kind]
        )
    # The names are made up, and unlike all other cities these have no hit in any counted phrase.
    best_wrong = max(p for name, p in found["City"].items() if name not in WORLD.names["City"])
    assert all(found["City"][name] > best_wrong for name in WORLD.unruled["City"])
    assert sum(found["City"][name] > 0.5 for name in WORLD.unruled["City"]) >= 3


@pytest.mark.parametrize("method", ["paper", "full"])
def test_every_fact_adds_up_and_has_evidence_at_its_offsets(request, method):
    folder = request.getfixturevalue(method)
    facts = {fact["fact_id"]: fact for fact in table(folder, "facts")}
    for fact in facts.values():
        odds = sum(part["log_odds"] for part in fact["contributions"])
        assert fact["probability"] == pytest.approx(1 / (1 + math.exp(-odds)))
    evidence = table(folder, "evidence")
    assert {row["fact_id"] for row in evidence} == facts.keys()
    for row in evidence:
        text = WORLD.texts[int(row["url"].rpartition("/")[2])]
        assert all(sentence in text for sentence in row["sentence"].split(" … "))
        assert all(
            name in row["sentence"][row["start"] : row["end"]] for name in facts[row["fact_id"]]["arguments"]
        )


def test_a_relation_is_no_likelier_than_its_arguments(paper):
    cities, countries = probabilities(paper, "City"), probabilities(paper, "Country")
    for pair, probability in probabilities(paper, "capitalOf").items():
        city, country = pair.split(" | ")
        assert probability <= cities[city] * countries[country] + 1e-9


def test_learned_rules_can_be_used_again(home, full):
    names = {rule.name for rule in parse_rules((full / "learned.rules").read_text())}
    assert "mayor of X" in names
    write_texts(home / "new.jsonl", ["The mayor of Oslo opened a pool."])
    reused = run(home, "reused", "new.jsonl", settings=PAPER, rules=full / "learned.rules")
    assert probabilities(reused, "City").keys() == {"Oslo"}


def test_the_facts_do_not_depend_on_workers_or_on_where_the_index_is(home, full):
    knowitall.index(corpus=home / "all.jsonl", out=home / "index", runner=ONE)
    other = run(home, "two", None, index=home / "index", runner=RunnerSettings(workers=2))
    assert scores(other) == scores(full)


@pytest.mark.parametrize("method", ["paper", "full"])
def test_adding_documents_gives_what_one_run_over_all_would(request, home, method):
    half = len(WORLD.texts) // 2
    write_texts(home / f"{method}-first.jsonl", WORLD.texts[:half])
    rest = write_texts(home / "rest.jsonl", WORLD.texts[half - 1 :], half - 1)
    grown = run(
        home, f"{method}-begun", f"{method}-first.jsonl", settings=PAPER if method == "paper" else FULL
    )
    (home / f"{method}-first.jsonl").unlink()
    grown = grown.rename(home / f"{method}-moved")
    knowitall.add(grown, corpus=rest, runner=ONE)
    assert scores(grown) == scores(request.getfixturevalue(method))
    assert manifest(grown)["rejects"] == {"repeated document": 1}
    knowitall.add(grown, corpus=rest, runner=ONE)
    assert manifest(grown)["generation"] == 2


@pytest.mark.parametrize("method", ["paper", "full"])
def test_rescoring_needs_no_text_and_changes_only_with_verdicts(request, home, method, monkeypatch):
    before = request.getfixturevalue(method)
    copy = shutil.copytree(before, home / f"{method}-reviewed", ignore=shutil.ignore_patterns("documents*"))
    monkeypatch.setenv("KNOWITALL_MODELS", str(home / "none"))
    knowitall.rescore(copy, runner=ONE)
    assert scores(copy) == scores(before) and not (home / "none").exists()
    city, country = next(iter(WORLD.capitals.items()))
    (copy / "verdicts.json").write_bytes(dump_reviews(Reviews((Verdict("City", (city.upper(),), False),))))
    knowitall.rescore(copy, runner=ONE)
    assert probabilities(copy, "City")[city] < 0.001
    assert probabilities(copy, "capitalOf")[f"{city} | {country}"] < 0.001
    assert [city] not in manifest(copy)["predicates"]["City"]["seeds"]
    if method == "full":
        other = WORLD.unruled["City"][0]
        assert probabilities(copy, "City")[other] < probabilities(before, "City")[other]


def test_a_cut_off_run_resumes_without_repeating_finished_steps(home, paper):
    copy = shutil.copytree(paper, home / "cut")
    (copy / "run.json").write_text(json.dumps(manifest(copy) | {"finished": False, "cycles": []}))
    (copy / "facts.parquet").unlink()
    (copy / "state/score-all/done.json").unlink()
    marker = copy / "state/find-1/done.json"
    written = marker.stat().st_mtime_ns
    assert scores(run(home, "cut", settings=PAPER)) == scores(paper)
    assert marker.stat().st_mtime_ns == written
    with pytest.raises(knowitall.InputError, match='method was "paper", and is now "full"'):
        run(home, "cut")


def test_a_budget_of_pages_holds_for_all_that_is_learned_too(home):
    folder = run(home, "budget", settings=DiscoverSettings(max_pages=30, max_reads=30))
    assert 20 < len({row["url"] for row in table(folder, "evidence")}) <= 30
    assert manifest(folder)["predicates"]["City"]["stopped"] == "the budget of 30 pages was spent"


def test_one_class_trains_against_the_corpus_s_other_names(home):
    knowitall.discover(
        classes="city", corpus=home / "all.jsonl", out=home / "one", settings=PAPER, runner=ONE
    )
    assert manifest(home / "one")["predicates"]["City"]["trained"]


def test_little_text_is_scored_by_priors_under_the_papers_method_and_says_so(home, capsys):
    corpus = write_texts(home / "little.jsonl", ["They toured cities such as Oslo and Bergen."])
    classes = ["--class", "city", "--class", "volcano", "--method=paper", "--workers=1"]
    assert main(["discover", *classes, "--corpus", str(corpus), "--out", str(home / "little")]) == 0
    assert probabilities(home / "little", "City") == pytest.approx({"Oslo": 0.7, "Bergen": 0.7})
    printed = capsys.readouterr().out
    assert "too little text to train on" in printed and "Volcano: nothing was found" in printed


def test_a_local_corpus_takes_a_few_pipelines(paper, full):
    # Each step is one pipeline, and one more writes the tables.
    assert [len(list(folder.glob("state/*/done.json"))) + 1 for folder in (paper, full)] == [5, 8]


def test_the_papers_method_needs_no_pretrained_model(home, monkeypatch):
    monkeypatch.setenv("KNOWITALL_MODELS", str(home / "none"))
    corpus = write_texts(home / "one.jsonl", ["They toured cities such as Oslo."])
    assert probabilities(run(home, "modelless", corpus, settings=PAPER), "City").keys() == {"Oslo"}
    assert not (home / "none").exists()


def test_text_without_any_term_gives_empty_tables(home):
    folder = run(home, "nameless", write_texts(home / "nameless.jsonl", ["it is so, and so it is."]))
    assert table(folder, "facts") == table(folder, "evidence") == []
    knowitall.rescore(folder, runner=ONE)
    assert manifest(folder)["generation"] == 2


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"f.yaml": "classes:\n  City: {nmaes: [city]}"}, ["f.yaml", "--corpus", "c.txt"], "f.yaml:2:"),
        ({"r": 'NP1 "x" NP2 =>'}, ["--class", "city", "--corpus", "c.txt", "--rules", "r"], "r:1:"),
        ({}, ["--class", "city", "--corpus", "missing"], "missing"),
        ({}, ["--class", "city"], "Nothing to read"),
        ({}, ["--corpus", "c.txt"], "Say what to find"),
        ({}, ["--class", "city", "--corpus", "c.txt", "--reader", "localhost"], "--reader"),
        ({}, ["--class", "city", "--corpus", "c.txt", "--max-reads", "99999"], "--max-reads"),
        ({"f.yaml": "classes:\n  Day: {type: time}"}, ["f.yaml", "--corpus", "c.txt"], "f.yaml:2:"),
        (
            {"f.yaml": "classes:\n  Day: {type: date}"},
            ["f.yaml", "--corpus", "c.txt"],
            "all of these are values",
        ),
        ({}, ["--class", "city", "--index", "."], "no run.json"),
        ({}, ["--class", "city", "--corpus", "c.txt", "--cutoff", "-1"], "--cutoff"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, capsys, files, arguments, message
):
    monkeypatch.chdir(tmp_path)
    for name, text in {"c.txt": "Some text.", **files}.items():
        (tmp_path / name).write_text(text)
    assert main(["discover", *arguments, "--out", "run", "--workers=1"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_corpus_with_nothing_readable_is_an_error(tmp_path):
    (tmp_path / "c.jsonl").write_text("not json\n")
    with pytest.raises(knowitall.InputError, match=r"(?s)No document could be read.*c\.jsonl"):
        knowitall.discover(classes="city", corpus=tmp_path / "c.jsonl", out=tmp_path / "run", runner=ONE)


def test_a_dict_and_strings_need_no_file_and_the_same_call_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr("runners.pool.WorkerProcess", None)  # A few sentences start none.

    def call(*texts):
        focus = {"classes": {"City": {"names": ("city",), "seeds": {"Oslo"}}}}
        return knowitall.discover(focus=focus, texts=texts, out=tmp_path, settings=PAPER)

    for _ in range(2):
        run = call("Nothing here.", "They toured cities such as Oslo and Tartu.")
        assert probabilities(tmp_path, "City").keys() == {"Oslo", "Tartu"}
    assert all(url.startswith("table:") and url.endswith("#row=2") for url in run.evidence["url"].to_pylist())
    with pytest.raises(knowitall.InputError, match="other inputs"):
        call("Other text.")
    with pytest.raises(knowitall.InputError, match=r"focus\['classes'\]\['City'\].*Did you mean 'names'"):
        knowitall.discover(focus={"classes": {"City": {"nmaes": "city"}}}, texts=["A."], out=tmp_path)


def test_a_truncated_table_is_mended_or_else_named(home, paper):
    copy = shutil.copytree(paper, home / "damaged")
    os.truncate(copy / "evidence.parquet", 100)
    run(home, "damaged", settings=PAPER)
    assert table(copy, "evidence") == table(paper, "evidence") and manifest(copy) == manifest(paper)
    (copy / "run.json").write_text(json.dumps(manifest(copy) | {"generation": 2}))
    os.truncate(copy / "evidence.parquet", 100)
    with pytest.raises(knowitall.InputError, match=r"evidence\.parquet is damaged.*rescore"):
        run(home, "damaged", settings=PAPER)
