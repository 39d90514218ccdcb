import itertools
import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import knowitall
from beam_pipelines.run import estimate, publishing
from beam_pipelines.run.directory import read_manifest, reopen_run, start_run
from beam_pipelines.run.inputs import Inputs, list_inputs
from beam_pipelines.run.progress import Progress
from schemas.corpus import Reject
from schemas.errors import InputError, RunError
from transforms.storage import files, tables
from transforms.storage.dataset import Dataset, SegmentWriter

TABLES = ("a.parquet", "b.parquet")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def begin(out, launcher):
    def begin(settings=None, corpus=(), job="index"):
        inputs = list_inputs([str(path) for path in corpus], str(out))
        return start_run(str(out), job, settings or {}, inputs, launcher, Progress())

    return begin


def publish(run, generation):
    dataset = Dataset(run.folder(f"rows-{generation}"), Reject, 2)
    writer = SegmentWriter(dataset)
    for partition in (0, 1):
        writer.add(partition, Reject(str(generation), "read", "reason"))
    for partition, segment in writer.flush():
        dataset.commit(partition, [segment])
    run.publish(dict.fromkeys(TABLES, (Reject, [dataset])), generation)


def sources(folder):
    return [pq.read_table(folder / name)["source"].to_pylist() for name in TABLES]


def test_a_finished_step_is_not_repeated_and_a_failed_one_starts_clean(begin):
    def fail(folder):
        files.write_bytes(files.join(folder, "half"), b"")
        raise RunError("stop")

    with pytest.raises(RunError, match="stop"), begin() as run:
        assert run.step("one", "", lambda _: (1, 2)) == [1, 2]
        run.step("two", "", fail)
    with begin() as run:
        assert run.step("one", "", fail) == [1, 2]
        assert run.step("two", "", files.list_files) == []


def test_scratch_is_deleted_when_its_step_ends(begin):
    def work(folder):
        for name in ("scratch/a", "deep/scratch/b/c", "deep/scratches/d"):
            files.write_bytes(files.join(folder, name), b"")

    with begin() as run:
        run.step("one", "", work)
        assert files.list_files(run.folder("one")) == ["cost.json", "deep/scratches/d", "done.json"]


def test_other_settings_or_inputs_are_named_and_change_nothing(begin, out, tmp_path):
    corpus = tmp_path / "corpus"
    for name in ("kept", "gone", "changed"):
        files.write_bytes(f"{corpus}/{name}.txt", b"text")
    with begin({"read": {"language": "eng"}}, [corpus]):
        pass
    before = sorted(entry for entry in files.walk(str(out)) if entry.name != ".lock")
    (corpus / "gone.txt").rename(corpus / "new.txt")
    (corpus / "changed.txt").write_text("more text")
    with pytest.raises(InputError) as raised, begin({"read": {"language": None}}, [corpus]):
        pass
    for words in (
        'read.language was "eng", and is now null',
        "new.txt is new",
        "gone.txt is gone",
        "has changed",
    ):
        assert words in str(raised.value)
    with pytest.raises(InputError, match="output of 'index'"), begin(job="extract"):
        pass
    assert sorted(entry for entry in files.walk(str(out)) if entry.name != ".lock") == before


def test_a_run_inside_its_corpus_is_not_an_input(begin, tmp_path):
    (tmp_path / "a.txt").write_text("text")
    for _ in range(2):
        with begin(corpus=[tmp_path]) as run:
            assert [given.files for given in run.manifest.inputs] == [1]


@pytest.mark.parametrize(("name", "message"), [("run", "this is a file"), ("run/notes.txt", "other files")])
def test_a_place_that_is_in_use_is_refused(begin, tmp_path, name, message):
    files.write_bytes(f"{tmp_path}/{name}", b"mine")
    with pytest.raises(InputError, match=message), begin():
        pass
    assert files.list_files(str(tmp_path)) == [name]


def test_an_unknown_file_system_is_refused(launcher):
    with (
        pytest.raises(InputError, match="no file system for ftp://"),
        start_run("ftp://host/run", "index", {}, Inputs(), launcher, Progress()),
    ):
        pass


def test_a_second_opening_is_refused_until_the_first_ends(begin):
    with begin(), pytest.raises(RunError, match="another process"), begin():
        pass
    with begin() as run:
        assert not run.manifest.finished


@pytest.mark.parametrize(
    ("content", "message"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 99}', "later release")]
)
def test_a_manifest_that_cannot_be_read_is_explained(tmp_path, content, message):
    (tmp_path / "run.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_manifest(str(tmp_path))


def test_an_unfinished_run_has_no_next_generation(begin, out, launcher):
    with begin():
        pass
    with pytest.raises(InputError, match="not finished"), reopen_run(str(out), launcher, Progress()):
        pass


class Killed(BaseException):
    pass


@pytest.mark.parametrize(("old_part_bytes", "new_part_bytes"), [(2**30, 2**30), (2**30, 1), (1, 2**30)])
def test_publishing_survives_a_kill_before_any_move(
    begin, out, launcher, monkeypatch, old_part_bytes, new_part_bytes
):
    with begin() as run, monkeypatch.context() as patch:
        patch.setattr(tables, "PART_BYTES", old_part_bytes)
        publish(run, 1)
        patch.setattr(tables, "PART_BYTES", new_part_bytes)
        commits = []
        patch.setattr(publishing, "commit", lambda *args: commits.append(args))
        publish(run, 2)
    staged = shutil.copytree(out, out.with_name("staged"))
    for allowed in itertools.count():
        shutil.rmtree(out)
        shutil.copytree(staged, out)
        moves = iter(range(allowed))

        def move(source, target, moves=moves, replace=os.replace):
            if next(moves, None) is None:
                raise Killed
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", move)
            patch.setattr(os, "rename", move)
            try:
                publishing.commit(*commits[0])
                break
            except Killed:
                pass
        if (seen := read_manifest(str(out))).finished:
            assert sources(out) == [[str(seen.generation)] * 2] * 2
        with reopen_run(str(out), launcher, Progress()) as run:
            assert run.manifest.generation == (2 if allowed else 1)
            assert sources(out) == [[str(run.manifest.generation)] * 2] * 2
    assert allowed >= 5
    assert sources(out / "generations" / "1") == [["1", "1"]] * 2
    assert read_manifest(str(out / "generations" / "1")).generation == 1
    assert not Path(commits[0][0]).exists()


def test_a_sample_estimates_the_whole_from_all_its_steps_even_when_resumed(begin, out, monkeypatch):
    clock = itertools.count(step=1800)
    monkeypatch.setattr(estimate, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with begin({"read": {"sample": 0.01}}) as run:
        run.step("one", "", lambda folder: files.write_bytes(files.join(folder, "data"), bytes(10**6)))
    with begin({"read": {"sample": 0.01}}) as run:
        publish(run, 1)
        publish(run, 1)
    (note,) = read_manifest(str(out)).notes
    assert "1% of the input. Estimate for the whole: 100 worker-hours and 100 MB of storage." in note


def index(corpus, out, **options):
    return knowitall.index(corpus=corpus, out=out, runner=knowitall.RunnerSettings(workers=1), **options)


def test_a_file_that_was_only_touched_does_not_stop_a_resume(begin, tmp_path):
    files.write_bytes(str(text := tmp_path / "corpus/a.txt"), b"Some text.")
    with begin(corpus=[text]):
        pass
    index(text.parent, tmp_path / "index")
    os.utime(text, (1, 1))
    (text.parent / "report.html").write_text('<meta name="generator" content="knowitall">')
    with begin(corpus=[text]) as run:
        assert not run.manifest.finished
    assert index(text.parent, tmp_path / "index").manifest.finished
    text.write_bytes(b"Same size.")
    with pytest.raises(InputError, match=r"a\.txt has changed"):
        index(text.parent, tmp_path / "index")


def test_a_run_that_read_nothing_begins_again_with_the_option_that_it_asked_for(tmp_path, out):
    (tmp_path / "a.csv").write_text("q,a\nWhat did they see there?,They saw a lot of Oslo.\n")
    with pytest.raises(InputError, match=r"(?s)several text columns \(q, a\).*--text-field"):
        index(tmp_path / "a.csv", out)
    run = index(tmp_path / "a.csv", out, read=knowitall.ReadOptions(text_field="a"))
    assert run.manifest.counters["documents"] == 1
