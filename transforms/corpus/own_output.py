"""What knowitall itself wrote. Read as a corpus, its quotes of the evidence would count a second time."""

import json
import re
from collections.abc import Collection

from schemas.manifest import MANIFEST
from transforms.storage import files

OWN_OUTPUT = "output of knowitall"

_REPORT = re.compile('<meta name="generator" content="knowitall| · knowitall</title>'.encode())
_REPORT_WITHIN = 2_000
_KEY_COLUMNS = {"fact_id", "record_id", "predicate", "standalone", "verdict"}
_MAX_MANIFEST_BYTES = 2**26


def is_run_folder(folder: str) -> bool:
    try:
        with files.open_file(files.join(folder, MANIFEST)) as stream:
            manifest = json.loads(stream.read(_MAX_MANIFEST_BYTES))
    except (OSError, ValueError, RecursionError):
        return False
    return (
        isinstance(manifest, dict) and {"format", "job", "version", "settings", "inputs"} <= manifest.keys()
    )


def is_report(html: bytes) -> bool:
    return bool(_REPORT.search(html, 0, _REPORT_WITHIN))


def is_own_table(columns: Collection[str]) -> bool:
    """An export, or a sheet to review."""
    return "probability" in columns and not _KEY_COLUMNS.isdisjoint(columns)
