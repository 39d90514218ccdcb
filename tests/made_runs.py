"""Run directories built from the record types, for testing the commands that read them."""

import contextlib
import csv
import io
import json
import math
import random
from collections import Counter
from dataclasses import dataclass
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq

from knowitall.cli import main
from schemas.codec import arrow_schema, to_row
from schemas.corpus import Reject
from schemas.facts import SURE, Contribution, Evidence, Fact
from schemas.identity import content_id, fact_id
from schemas.manifest import RUN_FORMAT, CycleSummary, Manifest, PredicateSummary
from schemas.records import Attribute, PageText, Record, Share

MARKUP = "<img src=x onerror=document.title='run'></script>"
FORMULA = '=HYPERLINK("x","y")'
SQL = "Robert'); DROP TABLE facts;--"
ESCAPE = "Red\x1b[31m\x00ville"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


def knowitall(*arguments, typed="", status=0):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", io.StringIO(typed)),
    ):
        outcome = Outcome(main(list(map(str, arguments))), out.getvalue(), err.getvalue())
    assert outcome.status == status, outcome.err
    return outcome


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def verdicts_of(run):
    rows = knowitall("show", run, "--verdict", "any", "--format", "jsonl").rows
    return {" | ".join(row["arguments"]): row["verdict"] for row in rows if row["verdict"]}


def write_table(path, record_type, records):
    table = pa.Table.from_pylist(list(map(to_row, records)), arrow_schema(record_type))
    pq.write_table(table, path, compression="zstd", row_group_size=100_000)


def fact(predicate, name, probability, documents=1, aliases=()):
    arguments = tuple(name.split(" | "))
    log_odds = math.log(probability / (1 - probability))
    shares = (Contribution("prior", "prior", -1.0), Contribution("pmi", "city of X", log_odds + 1, 12))
    identifier = fact_id(predicate, arguments)
    return Fact(
        identifier, predicate, arguments, probability, aliases, documents, ("such_as",), 40, 1, shares
    )


def mentions(of):
    name = " is the capital of ".join(of.arguments)
    for number in range(of.documents):
        before = f"Guide {number} 🧭 lists places such as "
        url = "javascript:alert(1)" if MARKUP in name else f"https://example.org/{of.fact_id}/{number}"
        yield Evidence(of.fact_id, url, f"{before}{name}.", len(before), len(before + name), "such_as")


FACTS = (
    fact("City", "Paris", 0.99, 7),
    fact("City", "São Paulo", 0.95, 3, ("Sampa",)),
    fact("City", "Washington, D.C.", 0.9, 2),
    fact("City", "Georgia", 0.6),
    fact("City", "Tuesday", 0.3),
    fact("City", "Oslo", 0.05),
    fact("Country", "France", 0.98, 4),
    fact("Country", "Georgia", 0.8, 2),
    fact("capitalOf", "Paris | France", 0.97, 2),
    fact("capitalOf", "Sampa | Brazil", 0.4),
)
HOSTILE_FACTS = tuple(fact("City", name, 0.5) for name in (MARKUP, FORMULA, SQL, ESCAPE))


def facts_run(path, facts=FACTS, generation=1):
    path.mkdir(exist_ok=True)
    write_table(path / "facts.parquet", Fact, facts)
    write_table(path / "evidence.parquet", Evidence, [one for own in facts for one in mentions(own)])
    found = Counter(own.predicate for own in facts)
    sure = Counter(own.predicate for own in facts if own.probability >= SURE)
    predicates = {
        name: PredicateSummary(found[name], sure[name], "no new pages", True, seeds, ("city of X",))
        for name, seeds in (("City", (("Paris",), ("Sampa",))), ("Country", ()), ("capitalOf", ()))
    }
    cycles = [CycleSummary(n, name, 50 * n, 9 // n, 3, n - 1, 3 / n) for n in (1, 2) for name in predicates]
    settings = {
        "focus": {
            "classes": {"City": {}, "Country": {}},
            "relations": {"capitalOf": {"arguments": ["City", "Country"]}},
        }
    }
    (path / "learned.rules").write_text('rule "the mayor of <X>"\n')
    return _finish(path, "discover", settings, generation=generation, predicates=predicates, cycles=cycles)


def many_facts(count):
    """Invented names with probabilities spread evenly."""
    chance = random.Random(0)
    syllables = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
    names = {}
    while len(names) < count:
        names["".join(chance.choices(syllables, k=4)).title()] = chance.uniform(0.001, 0.999)
    return [fact("City", name, p, min(50, int(chance.paretovariate(1.5)))) for name, p in names.items()]


PAGES = (
    PageText(
        "https://shop.example/lamps",
        "shop.example",
        f"Lamps {MARKUP}",
        f"💡 Sale {MARKUP}\nDesk lamp\n$1,299.50\nFloor lamp\n€80\nShipping $5",
    ),
    PageText(
        "file:///home/me/my%20pages/talk%201.html", "", "Talk", "Ada Lovelace speaks at 3 pm on 1 May 2024."
    ),
)
CLASSES = {
    "Product": {
        "name": {"type": "text", "many": False},
        "price": {"type": "price", "many": False},
        "tag": {"type": "text", "many": True},
    },
    "Talk": {
        name: {"type": kind, "many": False}
        for name, kind in (("who", "text"), ("at", "time"), ("on", "date"))
    },
}


def _record(page, kind, probability, *values, standalone=False):
    attributes = []
    for name, text, value, unit in values:
        span = (
            (page.text.index(text), page.text.index(text) + len(text)) if text in page.text else (None, None)
        )
        shares = (Share("prior", -4.0), Share("typed", 4 + math.log(probability / (1 - probability))))
        attributes.append(Attribute(name, value, unit, text, *span, probability, shares))
    grouping = () if standalone else (Share("in one block", 1.0),)
    return Record(
        content_id(repr(values)), page.url, kind, probability, tuple(attributes), standalone, grouping
    )


RECORDS = (
    _record(
        PAGES[0],
        "Product",
        0.95,
        ("name", "Desk lamp", "Desk lamp", None),
        ("price", "$1,299.50", "1299.5", "USD"),
        ("tag", FORMULA, FORMULA, None),
        ("tag", "Sale", "Sale", None),
    ),
    _record(
        PAGES[0], "Product", 0.7, ("name", "Floor lamp", "Floor lamp", None), ("price", "€80", "80", "EUR")
    ),
    _record(PAGES[0], "Product", 0.55, ("price", "$5", "5", "USD"), standalone=True),
    _record(
        PAGES[1],
        "Talk",
        0.9,
        ("who", "Ada Lovelace", "Ada Lovelace", None),
        ("at", "3 pm", "15:00", None),
        ("on", "1 May 2024", "2024-05-01", None),
    ),
)


def records_run(path, records=RECORDS):
    path.mkdir(exist_ok=True)
    write_table(path / "records.parquet", Record, records)
    write_table(path / "documents.parquet", PageText, PAGES)
    return _finish(path, "extract", {"classes": CLASSES}, generation=1)


def _finish(path, job, settings, **fields):
    rejects = [Reject(f"{MARKUP}{n}.bin", "read", "unknown format") for n in (1, 2)]
    rejects.append(Reject("huge.txt", "read", "too large", "20 MB"))
    write_table(path / "rejects.parquet", Reject, rejects)
    counts = dict(Counter(reject.reason for reject in rejects))
    manifest = Manifest(RUN_FORMAT, job, "0.1.0", settings, [], finished=True, rejects=counts, **fields)
    (path / "run.json").write_text(json.dumps(to_row(manifest)))
    return path
