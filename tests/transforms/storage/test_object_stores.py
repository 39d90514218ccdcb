"""The storage layer on a real S3 server (scripts/seaweedfs), and on the stand-in for Cloud Storage."""

import cProfile
import os
import pstats
import random
import socket
import time
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from beam_pipelines.run import lock as run_lock
from schemas.errors import InputError, RunError
from tests.google_cloud import google_cloud
from tests.s3_server import new_bucket
from transforms.corpus.listing import list_corpus
from transforms.storage import files
from transforms.storage.arrow import arrow_file_system
from transforms.storage.object_stores import require_reachable

pytestmark = pytest.mark.service


@pytest.fixture(params=["s3", "gs"])
def bucket(request, launcher, monkeypatch):
    monkeypatch.setattr(run_lock, "_RACE_SECONDS", 0)
    monkeypatch.setattr(run_lock, "_LOOK_SECONDS", 0.1)
    if request.param == "s3":
        yield new_bucket()
    else:
        with google_cloud():
            yield "gs://bucket"


@pytest.mark.parametrize("size", [0, 10, 20 * 2**20])
def test_a_file_comes_back_as_it_was_written(bucket, size):
    data = random.Random(0).randbytes(size)
    with files.create_file(f"{bucket}/a b+ü.gz") as stream:
        stream.write(data)
    files.write_bytes(f"{bucket}/c", data)
    assert files.list_files(bucket) == ["a b+ü.gz", "c"]
    assert files.read_bytes(f"{bucket}/a b+ü.gz") == files.read_bytes(f"{bucket}/c") == data
    if size:
        assert files.read_range(f"{bucket}/c", size - 5, 3) == data[-5:-2]


def test_lines_are_not_read_a_byte_at_a_time(bucket):
    lines = [b"%01000d\n" % number for number in range(300)]
    files.write_bytes(f"{bucket}/a", b"".join(lines))
    with files.open_file(f"{bucket}/a") as stream, cProfile.Profile() as profile:
        stream.seek(len(lines[0]))
        assert (list(stream), stream.tell()) == (lines[1:], 300 * 1001)
    assert pstats.Stats(profile).total_calls < 300 * 1001 / 2


@pytest.mark.parametrize("bucket", ["gs"], indirect=True)
def test_a_files_time_is_the_same_in_every_time_zone(bucket, monkeypatch):
    files.write_bytes(f"{bucket}/text/a.txt", b"x")
    listings = []
    # Summer time is in force in one of the last two, whatever the date.
    for zone in ("UTC0", "CET-1CEST,M3.5.0,M10.5.0", "AEST-10AEDT,M10.1.0,M4.1.0"):
        with monkeypatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            listings.append((list_corpus(f"{bucket}/text"), list_corpus(f"{bucket}/text/a.txt")))
        time.tzset()
    assert listings[1:] == listings[:1] * 2


def test_a_file_a_folder_a_glob_and_a_whole_bucket_are_listed(bucket):
    names = ["text.txt", "text/a.txt", "text/b.md", "text/deep/c.txt", "texts/d.txt"]
    for name in names:
        files.write_bytes(f"{bucket}/{name}", b"x")

    def listed(path):
        return [file.path.removeprefix(f"{bucket}/") for file in list_corpus(path)]

    assert listed(f"{bucket}/text.txt") == ["text.txt"]
    assert listed(f"{bucket}/text") == listed(f"{bucket}/text/") == names[1:4]
    assert listed(f"{bucket}/text*/*.txt") == ["text/a.txt", "texts/d.txt"]
    assert listed("/".join(bucket.split("/")[:3])) == names
    with pytest.raises(InputError, match="no such file"):
        listed(f"{bucket}/tex")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(bucket):
    files.write_bytes(f"{bucket}/a", b"old")
    with pytest.raises(KeyboardInterrupt), files.create_file(f"{bucket}/a") as stream:
        stream.write(b"ne")
        raise KeyboardInterrupt
    assert files.list_files(bucket) == ["a"]
    assert files.read_bytes(f"{bucket}/a") == b"old"


def test_a_folder_is_not_confused_with_one_whose_name_is_longer(bucket):
    for name in ("step-1/a", "step-1/b/c", "step-10/a"):
        files.write_bytes(f"{bucket}/{name}", b"x")
    files.copy_folder(f"{bucket}/step-1", f"{bucket}/copy")
    files.delete_folder(f"{bucket}/step-1")
    files.delete_file(f"{bucket}/absent")
    assert files.list_files(bucket) == ["copy/a", "copy/b/c", "step-10/a"]
    assert not files.exists(f"{bucket}/step-1/a")


def test_a_folder_is_cached_until_it_changes(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    files.write_bytes(f"{bucket}/shard/a", b"old")
    (files.local_folder(f"{bucket}/shard") / "a").write_bytes(b"cached")
    assert (files.local_folder(f"{bucket}/shard") / "a").read_bytes() == b"cached"
    files.write_bytes(f"{bucket}/shard/a", b"newer")
    assert (files.local_folder(f"{bucket}/shard") / "a").read_bytes() == b"newer"


def test_arrow_reads_and_writes_through_the_same_clients(bucket):
    system, table = arrow_file_system(bucket), pa.table({"n": range(1_000)})
    with system.open_output_stream(f"{bucket}/partial") as stream:
        pq.write_table(table, stream)
    system.move(f"{bucket}/partial", f"{bucket}/t/part-0")
    (listed,) = system.get_file_info(fs.FileSelector(f"{bucket}/t"))
    assert pq.ParquetFile(system.open_input_file(listed.path)).read() == table
    assert system.get_file_info(f"{bucket}/partial").type == fs.FileType.NotFound


def test_a_misspelt_bucket_is_named(bucket):
    require_reachable("--out", f"{bucket}/run")
    with pytest.raises(InputError, match=r"^--out .*-misspelt/run: cannot be reached"):
        require_reachable("--out", f"{bucket}-misspelt/run")


def test_a_second_process_is_refused_until_the_first_ends(bucket):
    with run_lock.locked(bucket), pytest.raises(RunError, match=f"another process .*{os.getpid()} on"):
        run_lock.locked(bucket).__enter__()
    assert files.list_files(bucket) == []


def leave_claim(bucket, seconds, **fields):
    """As from the first process of a container, which has the host name of the next."""
    claim = {"token": "old", "host": socket.gethostname(), "pid": 1, "expires": time.time() + seconds}
    files.write_json(f"{bucket}/.lock", claim | fields)


@pytest.mark.parametrize(
    ("seconds", "fields"), [(-1, {}), (10**6, {"machine": run_lock._this_machine(), "pid": 2**22 + 1})]
)
def test_the_claim_of_a_dead_process_is_taken_over_at_once(bucket, seconds, fields, caplog):
    leave_claim(bucket, seconds, **fields)
    with run_lock.locked(bucket):
        assert files.read_json(f"{bucket}/.lock")["pid"] == os.getpid()
    assert not caplog.messages


def test_a_retry_in_another_container_waits_for_the_claim_to_end(bucket):
    leave_claim(bucket, 1)
    ends = files.read_json(f"{bucket}/.lock")["expires"]
    with run_lock.locked(bucket):
        assert time.time() >= ends


def test_a_claim_that_is_renewed_from_another_container_is_respected(bucket, monkeypatch):
    leave_claim(bucket, 100, pid=2**22 + 1)
    pause = SimpleNamespace(**{**vars(time), "sleep": lambda _: leave_claim(bucket, 120, pid=2**22 + 1)})
    monkeypatch.setattr(run_lock, "time", pause)
    with pytest.raises(RunError, match="another process"):
        run_lock.locked(bucket).__enter__()


def test_a_holder_learns_that_it_has_lost_the_run(bucket):
    with run_lock.locked(bucket) as check:
        files.write_json(f"{bucket}/.lock", {"token": "new", "host": "elsewhere", "pid": 1})
        with pytest.raises(RunError, match="1 on elsewhere"):
            check()
    assert files.read_json(f"{bucket}/.lock")["token"] == "new"
