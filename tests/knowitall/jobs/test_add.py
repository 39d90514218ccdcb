"""After `add`, the tables are those of a fresh run over the inputs as they now are."""

import json
import os
import tarfile
from pathlib import Path

import pytest

import knowitall
from beam_pipelines.run.inputs import FIRST_INPUTS
from beam_pipelines.run.state import load_state, shards_of
from knowitall.cli import main
from schemas.corpus import CorpusFile
from tests.loopback_sites import serve  # noqa: F401
from tests.made_corpus import manifest, probabilities, table, write_texts
from transforms.corpus.listing import covers
from transforms.storage.dataset import write_records

ONE = knowitall.RunnerSettings(workers=1)
PAPER = knowitall.DiscoverSettings(method="paper")


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


def write(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)


def tables(run, *names):
    return [sorted(table(run, name), key=repr) for name in (*names, "rejects")]


def stored(index):
    state = load_state(str(index), manifest(index)["generation"])
    documents = (document for shard in shards_of(state.indexed, str(index)) for document in shard.documents())
    return sorted(documents, key=repr), tables(index), manifest(index)["counters"]


def add(run, *corpus, **options):
    return knowitall.add(run, corpus=corpus, runner=ONE, **options).manifest


def test_edited_new_and_deleted_files(corpus, tmp_path, capsys):
    def discover(name):
        knowitall.discover(classes="city", corpus=corpus, out=tmp_path / name, settings=PAPER, runner=ONE)
        return tmp_path / name

    def same_as(fresh):
        keys = ("counters", "rejects", "cycles", "predicates", "inputs")
        assert tables(run, "facts", "evidence") == tables(fresh, "facts", "evidence")
        assert [manifest(run)[key] for key in keys] == [manifest(fresh)[key] for key in keys]

    write(corpus, a_txt="We saw cities such as Oslo and Bern.", b_txt="She likes cities such as Rome.")
    write(corpus, c_txt="Lima is a city.", d_txt="Lima is a city.", e_png="x", f_jsonl='{"text": ""}\nbad\n')
    write_texts(corpus / "g.jsonl", ["They named cities such as Riga.", "Kyiv is a city."])
    run = discover("run")
    write(corpus, a_txt="We saw cities such as Oslo and Bonn.", h_txt="He left cities such as Tartu.")
    write_texts(corpus / "g.jsonl", ["Kyiv is a city."])
    os.utime(corpus / "b.txt", (1, 1))
    (corpus / "c.txt").unlink()
    assert main(["add", str(run), "--corpus", str(corpus), "--workers=1"]) == 0
    assert "1 new (h.txt), 2 changed (a.txt, g.jsonl), 1 gone (c.txt), 4 unchanged" in capsys.readouterr().out
    assert probabilities(run, "City").keys() == {"Oslo", "Bonn", "Rome", "Lima", "Kyiv", "Tartu"}
    assert not (run / "state/index").exists()
    write(corpus, i_txt="Oslo is a city.", j_txt="Lima is a city.", k_png="x")
    assert add(run).files == {"new": 3, "changed": 0, "gone": 0}
    assert len(load_state(str(run), 3).indexed) == 2
    same_as(discover("fresh"))
    assert (add(run).generation, manifest(run)["files"]["new"]) == (3, 0)
    assert manifest(discover("run"))["generation"] == 3


def test_an_index_keeps_the_copy_that_a_fresh_one_would(corpus, tmp_path):
    write(corpus, b_txt="One.", c_png="x")
    knowitall.index(corpus=corpus, out=tmp_path / "index", runner=ONE)
    write(corpus, a_txt="One.")
    add(tmp_path / "index", corpus)
    knowitall.index(corpus=corpus, out=tmp_path / "fresh", runner=ONE)
    assert stored(tmp_path / "index") == stored(tmp_path / "fresh")
    assert stored(tmp_path / "index")[0][0].url.endswith("a.txt")


def test_only_the_paths_given_are_looked_at_and_a_file_keeps_its_options(corpus, tmp_path):
    def texts():
        return sorted(document.text for document in stored(index)[0])

    write(corpus, a_txt="One.", b_txt="Two.", c_md="Three.")
    write(tmp_path, d_jsonl='{"body": "Four."}', e_jsonl="bad")
    knowitall.index(corpus=corpus, out=(index := tmp_path / "index"), runner=ONE)
    for name in ("a.txt", "c.md"):
        (corpus / name).unlink()
    add(index, corpus / "*.md", tmp_path / "d.jsonl", read=knowitall.ReadOptions(text_field="body"))
    write(tmp_path, d_jsonl='{"body": "Five!!"}')
    add(index, tmp_path / "d.jsonl", texts=["Six."])
    assert texts() == ["Five!!", "One.", "Six.", "Two."]
    for path, message in (("absent", "no such file"), ("e.jsonl", "No document could be read")):
        with pytest.raises(knowitall.InputError, match=message):
            add(index, tmp_path / path)
    assert manifest(index)["generation"] == 3


@pytest.mark.parametrize(
    ("path", "covered"),
    [
        ("/a", 1),
        ("/a/b/c.txt", 1),
        ("/a/*", 1),
        ("/**/*.txt", 1),
        ("/a/*.txt", 0),
        ("/a/b/c", 0),
        ("/a/*/d*", 0),
    ],
)
def test_which_paths_cover_a_file(path, covered):
    assert covers(path, "/a/b/c.txt") == covered
    assert not covers("/a/*", "/a/.hidden")


def test_an_index_of_the_first_release_is_read_again_when_a_file_has_changed(corpus, tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "releases/0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path / "release", filter="data")
    index, paths = tmp_path / "release/index", (corpus, tmp_path / "other")
    inputs = [{"path": str(path), "files": 1, "bytes": 1, "digest": ""} for path in paths]
    (index / "run.json").write_text(json.dumps(manifest(index) | {"inputs": inputs}))
    write_records(str(index / FIRST_INPUTS), CorpusFile, [CorpusFile(str(corpus / "a.txt"), 1)])
    write(corpus, a_txt="One.")
    with pytest.raises(knowitall.InputError, match="other is gone"):
        add(index, corpus)
    paths[1].mkdir()
    write(paths[1], b_txt="Two.")
    assert add(index, corpus).files["changed"] == 1
    assert sorted(document.text for document in stored(index)[0]) == ["One.", "Two."]


def test_a_fetched_page_gives_way_to_its_later_version(serve, tmp_path):  # noqa: F811
    site = serve({"/a": "<p>Old.", "/b": "<p>Same."})
    write(
        tmp_path,
        urls=f"{site.url}/a\n{site.url}/b",
        a_jsonl=json.dumps({"url": f"{site.url}/a", "text": "New."}),
    )
    fetch = knowitall.FetchSettings(urls=str(tmp_path / "urls"), allow_private=True, delay=0)
    knowitall.index(engines=knowitall.EngineSettings(fetch=fetch), out=tmp_path / "index", runner=ONE)
    assert add(tmp_path / "index", tmp_path / "a.jsonl").rejects == {"repeated URL": 1}
    assert sorted(document.text for document in stored(tmp_path / "index")[0]) == ["New.", "Same."]
