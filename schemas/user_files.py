"""Reading the files that users write, with errors that give the place and the fix."""

import difflib
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from w3lib.encoding import html_to_unicode

from schemas.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

MAX_FILE_BYTES = 256 * 2**20
MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_VALUES = 500_000
MAX_YAML_DEPTH = 50

_LONG_YAML_CHARACTERS = 20_000
# A few accents cannot tell one Latin code page from another. An address tips the detector to Windows-1252.
_WESTERN_ADDRESS = "http://text.uk/"
_FEW_ACCENTS, _FEW_ACCENTS_A_BYTE = 8, 0.02

MostEntries = Callable[[Sequence[str]], int | None]
"""From the keys that lead to a list or a mapping, to how many entries it may have."""


def decode_text(data: bytes) -> str:
    return decode_with_encoding(data)[1]


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """UTF-8 if most of it is; else by its byte-order mark, its <meta> tag, or Firefox's detector."""
    with suppress(UnicodeDecodeError):
        return "utf-8", data.decode("utf-8-sig")
    # Detectors rule UTF-8 out at one bad byte, and so garble all the good characters.
    readable, replaced = data.decode(errors="ignore"), data.decode(errors="replace")
    good, bad = len(readable) - len(readable.encode("ascii", "ignore")), len(replaced) - len(readable)
    has_few = bad < max(_FEW_ACCENTS, _FEW_ACCENTS_A_BYTE * len(data))
    label = "text/plain; charset=utf-8" if good >= bad else None
    return html_to_unicode(label, data, url=_WESTERN_ADDRESS if has_few else None)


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
            elif first["type"] == "extra_forbidden" and first["input"] is None and " " in key:
                message = f"'{key}' is read as a key. Put quotes around text that has commas."
            elif first["type"] == "extra_forbidden":
                message = f"unknown key '{key}'. {did_you_mean(key, _known_keys(model))}"
            elif first["type"] == "missing":
                message = f"'{key}' is missing. Add it."
            elif first["type"] == "too_long":
                message = too_many(first["ctx"]["max_length"])
            elif first["type"] in ("model_type", "dict_type"):
                message = (
                    "expected lines of the form 'key: value' here. Check the colons and the indentation."
                )
            else:
                message = first["msg"].removeprefix("Value error, ").rstrip(".") + "."
            raise self.error(first["loc"], message) from invalid


def read_yaml_or_dict(
    source: str | os.PathLike[str] | Mapping[str, object], name: str, most: MostEntries = lambda _: None
) -> YamlFile:
    """A file, or the same as a dict. `name` is the argument that it was given as."""
    if not isinstance(source, Mapping):
        return read_yaml(Path(source), most)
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


def read_yaml(path: Path, most: MostEntries = lambda _: None) -> YamlFile:
    # Word processors and web pages put no-break spaces where YAML needs plain ones.
    text = read_text(path, MAX_YAML_BYTES).replace("\xa0", " ")
    if len(text) > _LONG_YAML_CHARACTERS:
        _refuse_early(path, text, most)
    try:
        parser = YAML(typ="safe", pure=True)
        root = parser.compose(text)
        if root is None:
            raise InputError(f"{path}: the file is empty.")
        _check_size(path, root)
        return YamlFile(path, parser.constructor.construct_document(root), root)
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


@dataclass
class _Collection:
    is_mapping: bool
    most: int | None
    values: int = 0
    key: str = ""


def _refuse_early(path: Path, text: str, most: MostEntries) -> None:
    """libyaml counts forty times faster than the parser reads, but knows only YAML 1.1."""
    import yaml

    within: list[_Collection] = []
    values = 0
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                within.pop()
            elif isinstance(event, yaml.NodeEvent):
                _check_limits(path, values := values + 1, len(within))
                if within:
                    parent = within[-1]
                    if parent.is_mapping and parent.values % 2 == 0:
                        parent.key = getattr(event, "value", "")
                    parent.values += 1
                    if parent.most and parent.values > parent.most * (1 + parent.is_mapping):
                        keys = ".".join(each.key for each in within[:-1])
                        line = event.start_mark.line + 1
                        raise InputError(f"{path}:{line}: {keys}: {too_many(parent.most)}")
                if isinstance(event, yaml.CollectionStartEvent):
                    is_mapping = isinstance(event, yaml.MappingStartEvent)
                    within.append(_Collection(is_mapping, most([each.key for each in within])))
    except yaml.YAMLError as error:  # The parser judges all others.
        if "nesting depth" in str(error):
            _check_limits(path, values, MAX_YAML_DEPTH + 1)


def too_many(most: int) -> str:
    return f"this is over the limit of {most:,} entries."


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
