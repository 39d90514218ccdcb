"""Whether names and lists come out whole, in the data folder's sentence cases.

python -m benchmarks.sentences DATA
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

import knowitall
from schemas.discover import METHODS, DiscoverSettings


def main(data: Path) -> int:
    source = data / "cases/sentences.jsonl"
    cases, failures = [json.loads(line) for line in source.read_text().splitlines()], 0
    for method in METHODS:
        with tempfile.TemporaryDirectory() as out:
            settings = DiscoverSettings(method=method)
            knowitall.discover(data / "cases/focus.yaml", corpus=source, out=out, settings=settings)
            facts = {fact["fact_id"]: fact for fact in pq.read_table(f"{out}/facts.parquet").to_pylist()}
            found, believed = defaultdict(set), defaultdict(set)
            for row in pq.read_table(f"{out}/evidence.parquet").to_pylist():
                fact = facts[row["fact_id"]]
                found[row["url"], fact["predicate"]].add(fact["arguments"][0])
                # The full method keeps unlikely readings too.
                if method == "paper" or fact["probability"] >= 0.5:
                    believed[row["url"], fact["predicate"]].add(fact["arguments"][0])
        wrong = 0
        for case in cases:
            names = found[case["url"], case["predicate"]]
            if not names >= set(case["find"]) or believed[case["url"], case["predicate"]] & set(
                case["never"]
            ):
                print(f"{method} {case['url']}: found {sorted(names)}, expected {case['find']}")
                wrong += 1
        print(f"{method}: {len(cases) - wrong} of {len(cases)} cases hold")
        failures += wrong
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
