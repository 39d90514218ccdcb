"""After `add`, an extract run's tables are those of a fresh run over the pages as they now are."""

import json
import tarfile
from pathlib import Path

import knowitall
from tests.made_corpus import manifest, table
from transforms.records import beam as records_beam

ONE = knowitall.RunnerSettings(workers=1)
ONTOLOGY = """classes:
  Person:
    attributes:
      email: {type: email}
      room:
        evidence:
          - {pattern: '"Room" <number>', precision: 0.9}
"""


def write_pages(path, **pages):
    rows = (
        {
            "url": f"https://{name.replace('_', '.org/')}",
            "html": f"<ul><li><i>{name}@a.org</i> <b>{room}</b></li></ul>",
        }
        for name, room in pages.items()
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_only_sites_that_changed_are_parsed_again_and_each_is_parsed_whole(tmp_path, monkeypatch):
    def extract(name):
        knowitall.extract(tmp_path / "o.yaml", corpus=pages, out=tmp_path / name, runner=ONE)
        return tmp_path / name

    def watched(batch, *rest, real=records_beam.extract_site):
        with (tmp_path / "parsed").open("a") as log:
            print(*(page.url.removeprefix("https://") for page in batch), file=log)
        return real(batch, *rest)

    (pages := tmp_path / "pages").mkdir()
    (tmp_path / "o.yaml").write_text(ONTOLOGY)
    (pages / "logo.png").write_text("x")
    write_pages(pages / "1.jsonl", a_1="Room 1", a_2="Room 2", a_3="Room 3")
    write_pages(pages / "2.jsonl", b_1="Room 1", c_1="Room 1")
    write_pages(pages / "3.jsonl", d_1="Room 1")
    run = extract("run")
    write_pages(pages / "2.jsonl", b_1="Room 22", c_1="Room 1")
    write_pages(pages / "4.jsonl", a_4="Attic")
    (pages / "3.jsonl").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(records_beam, "extract_site", watched)
        assert knowitall.add(run, corpus=pages, runner=ONE).manifest.files == {
            "new": 1,
            "changed": 1,
            "gone": 1,
        }
    assert sorted((tmp_path / "parsed").read_text().splitlines()) == [
        "a.org/1 a.org/2 a.org/3 a.org/4",
        "b.org/1",
    ]
    fresh = extract("fresh")
    for name in ("records", "documents", "rejects"):
        assert sorted(table(run, name), key=repr) == sorted(table(fresh, name), key=repr) != []
    assert manifest(run)["counters"] == manifest(fresh)["counters"]


def test_a_run_of_the_first_release_keeps_its_records_though_its_pages_are_gone(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "releases/0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    run, more = tmp_path / "records", tmp_path / "more.jsonl"
    before, pages = table(run, "records"), manifest(run)["counters"]["pages"]
    for url, replaced in (("https://new.example/", 0), (before[0]["url"], 1)):
        more.write_text(json.dumps({"url": url, "text": "Nothing."}))
        knowitall.add(run, corpus=more, runner=ONE)
        kept = {row["record_id"] for row in before if row["url"] != url}
        assert {row["record_id"] for row in table(run, "records")} == kept != set()
        assert manifest(run)["counters"]["pages"] == len(table(run, "documents")) == pages + 1 - replaced
