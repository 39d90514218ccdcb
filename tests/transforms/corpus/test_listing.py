import os
import tarfile
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from hypothesis import given
from hypothesis import strategies as st

from knowitall.cli import main
from schemas.corpus import CorpusFile, ReadOptions
from schemas.errors import InputError
from transforms.corpus.beam import ConvertToDocuments, ReadPages
from transforms.corpus.listing import UNIT_BYTES, list_corpus, pack_slices, require_readable
from transforms.storage import files


@pytest.fixture
def folder(tmp_path):
    for name in ("a.txt", "deep [1]/b.txt", "deep [1]/c.png", "run/d.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"Text of {name[-5]}")
    return tmp_path


@pytest.mark.parametrize(
    ("path", "names"), [("", "abc"), ("a.txt", "a"), ("deep [1]", "bc"), ("**/*.txt", "ab"), ("de*", "bc")]
)
def test_files_folders_and_globs_without_the_run(folder, path, names):
    listed = list_corpus(str(folder / path), outside=str(folder / "run"))
    assert "".join(file.path[-5] for file in listed) == names


def test_a_loop_of_links_ends_and_a_dangling_link_is_rejected(folder, read_path):
    (folder / "run" / "loop").symlink_to(folder)
    (folder / "gone.txt").symlink_to(folder / "nothing")
    got = read_path(folder)
    assert len(got.pages) == 3
    assert sorted(got.reasons) == ["unreadable file", "unsupported file type (.png)"]


@pytest.mark.parametrize(
    ("path", "message"),
    [("{}/missing", "no such file"), ("{}/*.pdf", "no such file"), ("https://a.test/page", "--urls")],
)
def test_a_wrong_path_names_the_flag_and_the_fix(folder, path, message):
    with pytest.raises(InputError, match=f"--corpus .*{message}"):
        list_corpus(path.format(folder))


def test_a_corpus_with_nothing_to_read(folder):
    with pytest.raises(InputError, match=r"found: \.png"):
        require_readable(list_corpus(str(folder / "**/*.png")))


def parts_of(corpus, workers):
    return {piece.file.path: piece.parts for unit in pack_slices(corpus, workers) for piece in unit.slices}


def test_an_archive_is_unpacked_twice_only_if_workers_would_wait_for_it():
    archives = [CorpusFile(f"{number}.jsonl.zst", UNIT_BYTES) for number in range(4)]
    assert set(parts_of(archives, 4).values()) == {1}
    assert parts_of(archives[:1], 4) == {"0.jsonl.zst": 4}
    assert parts_of([CorpusFile("https://a.test/a.warc.gz", UNIT_BYTES)], 4) == {
        "https://a.test/a.warc.gz": 1
    }


@given(
    st.lists(
        st.tuples(st.sampled_from(["txt", "jsonl", "warc.gz", "png"]), st.integers(0, 2**29)), min_size=1
    ),
    st.integers(1, 12),
)
def test_packing_covers_every_file_once(kinds, workers):
    corpus = [CorpusFile(f"{number}.{kind}", size) for number, (kind, size) in enumerate(kinds)]
    pieces = [piece for unit in pack_slices(corpus, workers) for piece in unit.slices]
    for file in corpus:
        own = [piece for piece in pieces if piece.file == file]
        assert sorted(piece.part for piece in own) == list(range(own[0].parts))


def test_in_a_pipeline(folder, launcher):
    (folder / "blank.txt").write_text("\n")
    with launcher.pipeline("read") as pipeline:
        pages, skipped = pipeline | ReadPages(list_corpus(str(folder)), ReadOptions(), workers=2)
        documents, empty = pages | ConvertToDocuments()
        texts = documents | "Texts" >> beam.Map(lambda document: document.text)
        assert_that(texts, equal_to(["Text of a", "Text of b", "Text of d"]), label="texts")
        reasons = (skipped, empty) | beam.Flatten() | beam.Map(lambda reject: reject.reason)
        assert_that(reasons, equal_to(["unsupported file type (.png)", "empty document"]))


def test_what_cannot_be_listed_or_named_is_rejected_and_the_rest_is_read(folder, read_path, monkeypatch):
    def scandir(path, real=os.scandir):  # Permissions do not bind root, as whom CI runs.
        if os.fspath(path).endswith("deep [1]"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("Text")
    os.mkfifo(folder / "pipe.txt")
    monkeypatch.setattr(os, "scandir", scandir)
    got = read_path(folder)
    assert sorted(got.texts) == ["Text of a", "Text of d"]
    assert {Path(reject.source).name: reject.reason for reject in got.rejects} == {
        "deep [1]": "unreadable folder",
        "caf\\xe9.txt": "file name is not UTF-8",
        "pipe.txt": "not a regular file",
    }


def test_earlier_runs_reports_and_exports_are_no_documents(tmp_path, read_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[2] / "releases/0.1.0.tar.gz") as archive:
        runs = [
            member for member in archive if member.name.removeprefix("./").startswith(("facts/", "records/"))
        ]
        archive.extractall(tmp_path, runs, filter="data")
    monkeypatch.chdir(tmp_path)
    for command in (
        "report facts a.html",
        "export facts b.csv",
        "export records c.csv",
        "review facts d.csv",
    ):
        name, run, out = command.split()
        assert main([name, run, "--out", out]) == 0
    files.copy_file(f"{tmp_path}/facts/run.json", f"{tmp_path}/facts/generations/1/run.json")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/run.json").write_text('{"text": "A morning run."}')
    for path in (".", "**/*"):
        got = read_path(path)
        assert (got.texts, got.reasons) == (["A morning run."], ["output of knowitall"] * 6)
    assert read_path("records/documents.parquet").pages
