"""Small jobs that go through every pipeline, for comparing runners and file systems."""

import io
import json
import random
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq

from knowitall.cli import main
from schemas.manifest import MANIFEST
from transforms.storage import files

FOCUS = """\
classes:
  City: {names: [city]}
  Country: {names: [country]}
relations:
  capitalOf: {arguments: [City, Country], names: [capital]}
"""
ONTOLOGY = r"""
classes:
  Office:
    attributes:
      tel:
        evidence: [{name: shape, pattern: '"(" /\d{3}/ ")" /\d{3}/ "-" /\d{4}/', precision: 0.9}]
      street:
        evidence: [{name: shape, pattern: '/\d+/ main street', precision: 0.9}]
"""
_STEMS = [
    a + b for a, b in product(("Bel", "Cor", "Dun", "Far", "Mal"), ("ad", "en", "ov", "ur", "ist", "am"))
]


def write_text(path: str, seed: int = 0) -> None:
    chance, lines = random.Random(seed), []
    for number in range(120):
        a, b, c = chance.sample(_STEMS, 3)
        sentences = [
            f"We toured cities such as {a}ton and {b}ton.",
            f"{b}ton and other cities grew.",
            f"They trade with countries such as {b}ia and {c}ia.",
            f"{c}ia is a country in the north.",
            f"{a}ton is the capital of {a}ia.",
            f"Then {c}son wrote to the city of {c}ton.",
        ]
        text = " ".join(chance.sample(sentences, 4))
        lines.append(json.dumps({"url": f"https://site{number}.example/{seed}", "text": text}))
    files.write_bytes(path, "\n".join([*lines, "not JSON"]).encode())


def write_pages(path: str, seed: int = 0) -> None:
    lines = []
    for number, stem in enumerate(_STEMS[:8]):
        html = (
            f"<h1>Contact</h1><p>{stem}son Ltd<br>{number + 1} Main Street<br>Austin, TX 7870{number}<br>"
            f"Phone: (512) 555-01{number}{seed}<br>Email: {stem.lower()}@example.com</p>"
        )
        lines.append(json.dumps({"url": f"https://site{number % 3}.example/{seed}/{number}", "html": html}))
    files.write_bytes(path, "\n".join(lines).encode())


def knowitall(*arguments: object) -> None:
    assert main([*map(str, arguments), "--quiet"]) == 0


def job_command(job: str, home: str, local: Path) -> list[str]:
    """Writes a corpus in `home`, on any file system, and gives a command that makes `home`/run of it."""
    (write_text if job == "discover" else write_pages)(f"{home}/corpus/a.jsonl")
    (local / "job.yaml").write_text(FOCUS if job == "discover" else ONTOLOGY)
    budget = ["--max-reads=30"] * (job == "discover")
    return [job, str(local / "job.yaml"), f"--corpus={home}/corpus", f"--out={home}/run", *budget]


def tables_of(home: str) -> dict[str, list[str]]:
    """Every value of the tables in `home`/run, without regard to the order of rows or to where `home` is."""
    assert files.read_json(f"{home}/run/{MANIFEST}")["finished"]
    tables = {
        name: pq.read_table(io.BytesIO(files.read_bytes(f"{home}/run/{name}"))).to_pylist()
        for name in files.list_files(f"{home}/run")
        if name.endswith(".parquet") and "/" not in name
    }
    assert len(tables.get("facts.parquet") or tables["records.parquet"]) >= 8
    return {name: sorted(repr(row).replace(home, "") for row in rows) for name, rows in tables.items()}


def run_job(job: str, home: object, local: Path, *flags: str) -> dict[str, list[str]]:
    knowitall(*job_command(job, str(home), local), *flags)
    return tables_of(str(home))
