import json
import shutil
import tarfile
from dataclasses import replace

import pytest

import knowitall
from beam_pipelines.run.directory import read_manifest
from knowitall.cli import main
from knowitall.jobs.extract import add_pages
from knowitall.jobs.gold import read_gold
from knowitall.jobs.ontology_files import load_ontology
from schemas.errors import InputError
from tests.ontologies import EXAMPLES
from transforms.records import batches
from transforms.records.alignment import digest_of_labels
from transforms.records.loading import digest_of_model, read_model

ONE = knowitall.RunnerSettings(workers=1)
PAGES, TALKS = EXAMPLES / "pages", EXAMPLES / "pages" / "talks.jsonl"
EMAILS = "classes: {Contact: {attributes: {email: {type: email}}}}"
# The written evidence cannot tell a speaker from a host.
SPEAKERS = """
classes:
  Talk:
    per_page: one
    attributes:
      speaker:
        evidence:
          - {name: two capitals, pattern: <cap> <cap>, precision: 0.2}
          - {name: classifier, classifier: true, precision: 0.9, recall: 0.8}
"""


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def corpus(path, pages):
    return write(path, "".join(json.dumps({"url": url, "html": html}) + "\n" for url, html in pages))


def found(run):
    return sorted((row["url"], a["value"]) for row in run.records.to_pylist() for a in row["attributes"])


@pytest.fixture
def emails(tmp_path):
    return write(tmp_path / "emails.yaml", EMAILS)


def test_a_run_has_its_tables_and_names_the_sites_without_records(tmp_path, emails, capsys):
    pages = [
        ("https://a.org/1", "<title>A</title><p>😀 ada@a.org"),
        ("https://a.org/1", "shorter"),
        ("https://b.org/1", "<p>Nothing here"),
        ("https://c.org/deep", "<div>" * 3_000),
    ]
    command = ["extract", str(emails), "--corpus", str(corpus(tmp_path / "c.jsonl", pages)), "--workers", "1"]
    assert main([*command, "--out", str(tmp_path / "run")]) == 0
    assert "Sites that gave no record: b.org." in capsys.readouterr().out
    run = knowitall.open_run(tmp_path / "run")
    (record,), texts = run.records.to_pylist(), {row["url"]: row["text"] for row in run.documents.to_pylist()}
    (email,) = record["attributes"]
    assert texts[record["url"]][email["start"] : email["end"]] == email["text"] == "ada@a.org"
    assert sorted(run.rejects["reason"].to_pylist()) == ["page nested too deeply", "repeated URL"]

    assert main([*command, "--out", str(tmp_path / "run")]) == 0
    write(emails, EMAILS.replace("type: email", "type: phone"))
    assert main([*command, "--out", str(tmp_path / "run")]) == 2
    assert "ontology was" in capsys.readouterr().err


def test_add_needs_no_earlier_file_and_takes_a_page_s_later_version(tmp_path, emails):
    first = corpus(tmp_path / "1.jsonl", [("https://a.org/1", "lovelace@a.org"), ("https://b.org/1", "none")])
    knowitall.extract(emails, corpus=first, out=tmp_path / "run", runner=ONE)
    first.unlink()
    emails.unlink()
    second = corpus(tmp_path / "2.jsonl", [("https://a.org/1", "ada@a.org"), ("https://b.org/2", "bo@b.org")])
    run = knowitall.add(tmp_path / "run", corpus=second, runner=ONE)
    assert found(run) == [("https://a.org/1", "ada@a.org"), ("https://b.org/2", "bo@b.org")]
    assert (run.manifest.generation, run.manifest.counters["pages"]) == (2, 3)
    assert run.manifest.rejects == {"repeated URL": 1}
    assert knowitall.add(tmp_path / "run", corpus=second, runner=ONE).manifest.generation == 2


def test_add_never_runs_code_that_it_was_not_given(tmp_path):
    ontology = write(tmp_path / "o.yaml", EMAILS.replace("type: email", "type: email, transform: own(value)"))
    code = write(tmp_path / "own.py", "def own(value):\n    return 'x' + value\n")
    first, second = (corpus(tmp_path / f"{n}.jsonl", [(f"https://a.org/{n}", "a@a.org")]) for n in (1, 2))
    knowitall.extract(ontology, corpus=first, out=tmp_path / "run", functions=code, runner=ONE)
    with pytest.raises(InputError, match="--functions"):
        add_pages(tmp_path / "run", corpus=second, runner=ONE)
    run = add_pages(tmp_path / "run", corpus=second, functions=code, runner=ONE)
    assert [value for _, value in found(run)] == ["xa@a.org"] * 2


def test_results_do_not_depend_on_the_workers(tmp_path):
    html = (PAGES / "shop.html").read_text(encoding="utf-8")
    pages = corpus(tmp_path / "c.jsonl", [(f"https://shop.org/{n}", html) for n in range(230)])
    ontology = write(tmp_path / "o.yaml", "classes: {Offer: {attributes: {price: {type: price}}}}")
    one, two = (
        knowitall.extract(
            ontology, corpus=pages, out=tmp_path / str(n), runner=knowitall.RunnerSettings(workers=n)
        )
        for n in (1, 2)
    )
    assert batches.batch_count(230 * batches.weight(batches.Page("", html=html))) == 2
    assert len(one.documents) == 230
    assert one.records.sort_by("record_id").equals(two.records.sort_by("record_id"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    ontology = write(folder / "speakers.yaml", SPEAKERS)
    command = ["train", str(ontology), "--corpus", str(TALKS), "--gold", str(PAGES / "talks-gold.jsonl")]
    assert main([*command, "--out", str(folder / "model"), "--workers", "1"]) == 0
    return ontology, folder / "model"


def test_a_model_finds_what_the_written_evidence_cannot(tmp_path, trained):
    ontology, model = trained
    text = "Topic: A talk on sets\nSpeaker: Georg Cantor\nTime: 3:30 pm - 5:00 pm\nHost: David Hilbert\n"
    page = write(tmp_path / "c.jsonl", json.dumps({"url": "u", "text": text}))
    assert found(knowitall.extract(ontology, corpus=page, out=tmp_path / "plain", runner=ONE)) == []
    run = knowitall.extract(ontology, corpus=page, model=model, out=tmp_path / "run", runner=ONE)
    assert found(run) == [("u", "Georg Cantor")]
    capitals = json.loads((model / "model.json").read_text())["first"]["Talk.speaker"]["evidence"][0]
    assert capitals["recall"] > 0.9 > 0.4 > capitals["precision"]


def test_a_model_that_does_not_fit_is_refused(tmp_path, trained, emails):
    ontology, model = trained
    with pytest.raises(InputError, match="trained for other attributes"):
        knowitall.extract(emails, corpus=TALKS, model=model, out=tmp_path / "run", runner=ONE)
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "tagger.crfsuite").write_bytes((model / "tagger.crfsuite").read_bytes()[:100])
    with pytest.raises(InputError, match="missing or damaged"):
        knowitall.extract(ontology, corpus=TALKS, model=copy, out=tmp_path / "run", runner=ONE)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("url,speakr\nhttps://example.org/talks/1,Ada Lovelace\n", "Did you mean 'speaker'"),
        ("url,speaker\nhttps://other.org/,Ada Lovelace\n", "none of its pages is in the corpus"),
        ("url,Speaker\nhttps://example.org/talks/1,Nobody Here\n", "nothing was learned"),
    ],
)
def test_labels_that_teach_nothing_are_an_error(tmp_path, trained, gold, message):
    with pytest.raises(InputError, match=message):
        knowitall.train(
            trained[0], corpus=TALKS, gold=write(tmp_path / "g.csv", gold), out=tmp_path / "m", runner=ONE
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$44.50", ["taken, in a record with name 'Oak stool with three legs'", "styled as a price"]),
        ("$200", ["not taken: too unlikely", "another kind of amount"]),
        ("stool", ["no candidate: it cannot be read as price"]),
        ("sofa", ["is not on the page"]),
    ],
)
def test_trace_says_why(capsys, text, expected):
    command = ["trace", str(EXAMPLES / "ontologies" / "listing.yaml"), "--corpus", str(PAGES), "--text", text]
    assert main([*command, "--url", "shop.html", "--attribute", "price"]) == 0
    output = capsys.readouterr().out
    assert all(part in output for part in expected), output


def test_the_digests_that_a_release_stored_still_hold_so_its_commands_can_be_repeated(tmp_path):
    with tarfile.open(EXAMPLES.parent / "tests/releases/0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    ontology = load_ontology(tmp_path / "seminars.yaml")
    labels = read_gold(
        str(tmp_path / "talks-gold.jsonl"), list(ontology.extractor.classes[0].attributes), None
    )
    model, _ = read_model(str(tmp_path / "model"), ontology.ontology)
    assert digest_of_labels(labels) == read_manifest(str(tmp_path / "model")).settings["gold"]
    assert digest_of_model(model) == read_manifest(str(tmp_path / "records")).settings["model"]
    assert digest_of_model(replace(model, labels={"Talk.speaker": ("who",)})) != digest_of_model(model)
    reviewed = {url: replace(page, is_whole=False) for url, page in labels.items()}
    assert digest_of_labels(reviewed) != digest_of_labels(labels)
