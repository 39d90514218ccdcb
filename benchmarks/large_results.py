"""Peak memory and processor time of the result commands, on a generated run.

The run has a million facts with twelve contributions each, and ten million mentions in no order. With
--records it has a million records instead. FOLDER keeps the run for the next time.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from schemas.codec import arrow_schema, to_row
from schemas.corpus import Reject
from schemas.facts import Evidence, Fact
from schemas.manifest import RUN_FORMAT, Manifest, PredicateSummary
from schemas.records import PageText, Record

_GROUP_ROWS = 100_000
_WORDS = pa.array([a + b + c + "n" for a in "bdfgklmprstvz" for b in "aeiou" for c in "lmrst"])
_RANDOM = np.random.default_rng(0)
_COMMANDS = {
    "summary": "",
    "show": "show {run}",
    "show-all": "show {run} --format csv",
    "match": "show {run} --match 12345",
    "explain": "explain {run} 'Name 7'",
    "report": "report {run} --out {out}/a.html",
    "review": "review {run} --limit 100 --out {out}/review.csv",
    "sample": "review {run} --sample 100 --out {out}/sample.csv",
    "evaluate": "evaluate {run} --gold {out}/City.csv --plot {out}/a.svg",
    **{
        end: f"export {{run}} --out {{out}}/a.{end}"
        for end in ("csv", "xlsx", "parquet", "jsonl", "nt", "sqlite")
    },
}


def _numbered(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def _ids(numbers: np.ndarray) -> pa.Array:
    return pa.array([f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}" for number in numbers.tolist()])


def _lists(items: pa.Array, length: int) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(0, len(items) + 1, length, dtype=np.int32), items)


def _texts(count: int, words: int) -> pa.Array:
    return pc.binary_join(_lists(_WORDS.take(_RANDOM.integers(len(_WORDS), size=count * words)), words), " ")


def _shares(count: int, each: int, *names: str) -> pa.Array:
    columns = {name: _texts(count * each, 1 if name == "part" else 7) for name in names}
    return _lists(
        pa.table({**columns, "log_odds": _RANDOM.normal(size=count * each)})
        .to_struct_array()
        .combine_chunks(),
        each,
    )


def _groups(count: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(count, start + _GROUP_ROWS)) for start in range(0, count, _GROUP_ROWS))


def _write(path: Path, kind: type, groups: Iterable[dict[str, object]]) -> None:
    schema = arrow_schema(kind)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for columns in groups:
            size = len(next(iter(columns.values())))
            arrays = [
                value.cast(field.type) if isinstance(value, pa.Array)
                else pa.array(value, field.type) if isinstance(value, np.ndarray)
                else pa.repeat(pa.scalar(value, field.type), size)
                for field in schema
                for value in [columns.get(field.name, [] if pa.types.is_list(field.type) else None)]
            ]  # fmt: skip
            writer.write_table(pa.table(arrays, schema=schema))


def write_facts(run: Path, facts: int) -> Manifest:
    # The best facts have the most mentions, up to the 10,000 that a run keeps.
    owners = np.concatenate([np.arange(facts), (facts * _RANDOM.random(9 * facts) ** 2).astype(int)])
    owners, documents, ids = _RANDOM.permutation(owners), np.bincount(owners), _ids(np.arange(facts))
    groups = (
        {
            "fact_id": ids.take(own),
            "predicate": "City",
            "arguments": _lists(_numbered("Name ", own), 1),
            "probability": 0.999 - 0.998 * own / facts,
            "aliases": _lists(_texts(len(own), 3), 1),
            "documents": documents[own],
            "rules": _lists(_texts(2 * len(own), 1), 2),
            "cycle": 1,
            "contributions": _shares(len(own), 12, "part", "name"),
        }
        for own in np.array_split(_RANDOM.permutation(facts), 1 + facts // 30_000)
    )
    _write(run / "facts.parquet", Fact, groups)
    groups = (
        {
            "fact_id": ids.take(owners[rows]),
            "url": _numbered("https://example.org/articles/", rows),
            "sentence": _texts(len(rows), 30),
            "start": 5,
            "end": 9,
            "rule": "cities such as X",
        }
        for rows in _groups(len(owners))
    )
    _write(run / "evidence.parquet", Evidence, groups)
    settings = {"focus": {"classes": {"City": {}}, "relations": {}}}
    return Manifest(
        RUN_FORMAT, "discover", "0", settings, [], True, 1, predicates={"City": PredicateSummary()}
    )


def write_records(run: Path, records: int) -> Manifest:
    def attributes(rows: np.ndarray) -> pa.Array:
        count, values = 4 * len(rows), _numbered("Name ", np.repeat(rows, 4))
        columns = {"name": _numbered("field_", np.arange(count) % 4), "value": values, "text": values}
        columns |= {
            "start": np.zeros(count, int),
            "end": np.full(count, 4),
            "probability": _RANDOM.random(count),
        }
        table = pa.table({**columns, "evidence": _shares(count, 3, "name")})
        return _lists(table.to_struct_array().combine_chunks(), 4)

    address = "https://example.org/products/"
    groups = (
        {
            "record_id": _ids(rows),
            "url": _numbered(address, rows // 10),
            "class": "Product",
            "probability": _RANDOM.random(len(rows)),
            "attributes": attributes(rows),
            "standalone": rows % 7 == 0,
        }
        for rows in np.array_split(np.arange(records), 1 + records // 30_000)
    )
    _write(run / "records.parquet", Record, groups)
    groups = (
        {"url": _numbered(address, rows), "site": "", "title": "", "text": _texts(len(rows), 600)}
        for rows in np.array_split(np.arange(records // 10 + 1), 1 + records // 100_000)
    )
    _write(run / "documents.parquet", PageText, groups)
    return Manifest(RUN_FORMAT, "extract", "0", {}, [], True, 1)


def measure(name: str, run: str, out: str) -> str:
    words = shlex.split(_COMMANDS[name].format(run=shlex.quote(run), out=shlex.quote(out)))
    summary = ["-c", "import sys, knowitall.results.summary as s; s.print_summary(sys.argv[1])", run]
    arguments = ["-m", "knowitall", *words] if words else summary
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed.")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    return f"{name:10}{seconds:7.1f} CPU s{megabytes:7,.0f} MB at peak"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", help="or the address of a copy of one in object storage")
    parser.add_argument("--size", type=int, default=1_000_000, help="facts or records")
    parser.add_argument("--records", action="store_true")
    parser.add_argument("--only", nargs="*", choices=_COMMANDS, default=list(_COMMANDS))
    args = parser.parse_args()
    if "://" not in args.folder and not (run := Path(args.folder, "run.json")).exists():
        # In a process of its own, since a child's peak counts its parent's memory when it starts.
        if os.fork() == 0:
            run.parent.mkdir(parents=True, exist_ok=True)
            manifest = (write_records if args.records else write_facts)(run.parent, args.size)
            _write(run.parent / "rejects.parquet", Reject, ())
            run.write_text(json.dumps(to_row(manifest)))
            return
        os.wait()
    for name in args.only:
        if args.records and name == "evaluate":
            continue
        with tempfile.TemporaryDirectory() as out:
            Path(out, "City.csv").write_text("".join(f"Name {number}\n" for number in range(0, 30_000, 3)))
            print(measure(name, args.folder, out), flush=True)


if __name__ == "__main__":
    main()
