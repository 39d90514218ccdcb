"""Reading the files that users write, with errors that give the place and the fix."""

import difflib
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bs4.dammit import UnicodeDammit
from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from schemas.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

MAX_FILE_BYTES = 256 * 2**20
MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_VALUES = 500_000
MAX_YAML_DEPTH = 50


def decode_text(data: bytes) -> str:
    """Text in UTF-8, in Windows-1252, or in whatever its byte-order mark says."""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise InputError(
                f"{path}: the file is over the limit of {limit // 2**20} MB. Is it the right one?"
            )
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save it as plain text or CSV, in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists them all."""
    by_case = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(word.casefold(), by_case, n=1):
        return f"Did you mean '{by_case[near[0]]}'?"
    return f"Use one of: {', '.join(by_case.values())}." if by_case else "None is defined."


@dataclass(frozen=True)
class YamlFile:
    """A parsed file that can say on which line a value stands."""

    path: Path
    data: object
    root: Node | None
    """None for a dict, whose `path` is only its name, in the working folder."""

    def error(self, location: Sequence[str | int], message: str) -> InputError:
        if self.root is None:
            return InputError(f"{self.path}{''.join(f'[{step!r}]' for step in location)}: {message}")
        node, mark, found = self.root, self.root.start_mark, []
        for step in location:
            if isinstance(node, MappingNode):
                for key, value in node.value:
                    if key.value == str(step):
                        node, mark = value, key.start_mark
                        found.append(str(step))
                        break
            elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                mark = node.start_mark
        place = f" {'.'.join(found)}:" if found else ""
        return InputError(f"{self.path}:{mark.line + 1}:{mark.column + 1}:{place} {message}")

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as invalid:
            # A misspelt key also makes the right one missing; the misspelling is the cause.
            first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
            key = str(first["loc"][-1]) if first["loc"] else ""
            if first["type"] == "extra_forbidden" and key in _known_keys(model):
                message = f"'{key}' does not belong at this level. Check the indentation."
            elif first["type"] == "extra_forbidden":
                message = f"unknown key '{key}'. {did_you_mean(key, _known_keys(model))}"
            elif first["type"] == "missing":
                message = f"'{key}' is missing. Add it."
            elif first["type"] in ("model_type", "dict_type"):
                message = (
                    "expected lines of the form 'key: value' here. Check the colons and the indentation."
                )
            else:
                message = first["msg"].removeprefix("Value error, ").rstrip(".") + "."
            raise self.error(first["loc"], message) from invalid


def read_yaml_or_dict(source: str | os.PathLike[str] | Mapping[str, object], name: str) -> YamlFile:
    """A file, or the same as a dict. `name` is the argument that it was given as."""
    if not isinstance(source, Mapping):
        return read_yaml(Path(source))
    count = itertools.count(1)

    def copied(value: object, depth: int) -> object:
        _check_limits(name, next(count), depth)
        if isinstance(value, Mapping):
            return {key: copied(item, depth + 1) for key, item in value.items()}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return value
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [copied(item, depth + 1) for item in items]

    return YamlFile(Path(name), copied(source, 0), None)


def read_yaml(path: Path) -> YamlFile:
    # Word processors and web pages put no-break spaces where YAML needs plain ones.
    text = read_text(path, MAX_YAML_BYTES).replace("\xa0", " ")
    try:
        root = YAML(typ="safe", pure=True).compose(text)
        if root is None:
            raise InputError(f"{path}: the file is empty.")
        _check_size(path, root)
        return YamlFile(path, YAML(typ="safe", pure=True).load(text), root)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = str(error.problem).split(" with value")[0]
        if "\\t" in problem:
            fix = "Indent with spaces, not tabs."
        elif "duplicate" in problem:
            fix = "Keep one of the two."
        else:
            fix = "Check the indentation, and put quotes around text that has : # [ ] { } or commas."
        raise InputError(f"{path}:{mark.line + 1}:{mark.column + 1}: {problem}. {fix}") from error
    except RecursionError as error:
        raise InputError(f"{path}: values are nested more than {MAX_YAML_DEPTH} deep.") from error
    except InputError:
        raise
    except (YAMLError, ValueError) as error:
        raise InputError(f"{path}: this is not valid YAML: {str(error).splitlines()[0]}") from error


def _check_size(path: Path, root: Node) -> None:
    """Aliases let a few lines stand for billions of values, or for a cycle."""
    pending, values = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        values += 1
        _check_limits(path, values, depth)
        if isinstance(node, MappingNode):
            pending.extend((child, depth + 1) for pair in node.value for child in pair)
        elif isinstance(node, SequenceNode):
            pending.extend((child, depth + 1) for child in node.value)


def _check_limits(source: Path | str, values: int, depth: int) -> None:
    if depth > MAX_YAML_DEPTH:
        raise InputError(f"{source}: values are nested more than {MAX_YAML_DEPTH} deep.")
    if values > MAX_YAML_VALUES:
        raise InputError(f"{source}: it expands to more than {MAX_YAML_VALUES:,} values.")


def _known_keys(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})]
