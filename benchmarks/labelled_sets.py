"""The labelled sets of pages, with a third of each set aside by a hash of its sites."""

import gzip
import hashlib
import json
from pathlib import Path


def is_held_out(set_name: str, page: dict) -> bool:
    unit = page["url"] if set_name == "seminars" else page["site"]
    if set_name == "swde-book":  # The hash sets none of its four sites aside.
        return unit == "borders"
    return hashlib.sha256(f"{set_name}/{unit}".encode()).digest()[0] % 3 == 0


def read_set(data: Path, set_name: str, *, held_out: bool) -> tuple[list[dict], list[dict]]:
    """The pages of one side of the split, and their labels."""
    folder = data / "data" / "pages" / set_name
    with gzip.open(folder / "pages.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [page for page in map(json.loads, lines) if is_held_out(set_name, page) == held_out]
    urls = {page["url"] for page in pages}
    with (folder / "gold.jsonl").open(encoding="utf-8") as lines:
        return pages, [row for row in map(json.loads, lines) if row["url"] in urls]
