"""Rows as JSON Lines, and files that appear whole or not at all."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import orjson

from knowitall.results.folder import Folder
from knowitall.results.text import fact_name
from schemas.codec import Row
from schemas.errors import InputError

_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_text(value: object) -> str:
    text = orjson.dumps(value).decode()
    if text.isprintable():
        return text
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write_json_lines(stream: TextIO, rows: Iterable[Row]) -> None:
    stream.writelines(json_text(row) + "\n" for row in rows)


def flat_fact(fact: Row) -> Row:
    """With `name`, a column for each argument and normal form, and one mention's `sentence` and `url`."""
    arguments = {f"argument_{number}": name for number, name in enumerate(fact["arguments"], 1)}
    for column, part in (("values", "value"), ("units", "unit")):
        arguments |= {f"{part}_{number}": text for number, text in enumerate(fact.get(column, ()), 1)}
    first: Row = next(iter(fact.get("evidence", ())), {})
    source = {"sentence": first.get("sentence"), "url": first.get("url")}
    return {
        **fact,
        **arguments,
        **source,
        "name": fact_name(fact["arguments"]),
        "aliases": "; ".join(fact["aliases"]),
    }


def output_path(given: str | None, folder: Folder, default: str, ending: str | Sequence[str] = "") -> Path:
    """Where a command writes: a local path, by default in the run's folder. It may allow several endings."""
    if given is None:
        return Path(folder.path, default) if folder.is_local else Path(default)
    if "://" in given:
        raise InputError(f"{given}: results are written to local files. Name one, and copy it afterwards.")
    endings = (ending,) if isinstance(ending, str) else tuple(ending)
    if not given.lower().endswith(endings):
        forms = " or ".join(each[1:].upper() for each in endings)
        raise InputError(f"{given}: this will be {forms}. End the file's name with {' or '.join(endings)}.")
    return Path(given).expanduser()


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` if the block ends well."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a plain file. Name a file to write.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Name a file you can write to.") from error
