"""The focus: which classes and relations discover looks for."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from schemas.errors import InputError
from schemas.sheets import read_names
from schemas.user_files import YamlFile, did_you_mean, read_yaml_or_dict, too_many

MAX_PREDICATES = 200
MAX_NAMES = 50
MAX_NAME_CHARACTERS = 200
PLACEHOLDERS = "XYZ"

_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")
_CAMEL_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")


def _as_list(value: object) -> object:
    """`city, town` without its brackets means what it looks like."""
    return value.split(",") if isinstance(value, str) else [] if value is None else value


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else [] if value is None else value


def _tidy(text: str) -> str:
    text = " ".join(text.split()).strip("“”‘’")
    if not re.search(r"[^\W_]", text):
        raise ValueError("expected a word or a phrase here")
    if len(text) > MAX_NAME_CHARACTERS:
        raise ValueError(f"this is over the limit of {MAX_NAME_CHARACTERS} characters")
    return text


def _in_lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _as_tuples(value: object) -> object:
    if isinstance(value, list | tuple):
        return [item if isinstance(item, list | tuple) else [item] for item in value]
    return [] if value is None else value


Text = Annotated[str, AfterValidator(_tidy)]
_Names = Annotated[tuple[Text, ...], BeforeValidator(_as_list), Field(max_length=MAX_NAMES)]
_Phrases = Annotated[tuple[Text, ...], BeforeValidator(_one_or_many)]
_Seeds = Annotated[tuple[tuple[Text, ...], ...], BeforeValidator(_as_tuples)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, data: object) -> object:
        if isinstance(data, Mapping):
            return {_key(key) if _key(key) in cls.model_fields else key: value for key, value in data.items()}
        return data


def _key(key: object) -> str:
    return re.sub("[ -]", "_", str(key).lower())


class _Predicate(_Section):
    names: _Names = ()
    seeds: _Seeds = ()
    anti_seeds: _Seeds = ()
    contexts: _Phrases = ()
    description: Text | None = None


class ClassFocus(_Predicate):
    proper: bool = True
    type: Annotated[Literal["date", "price", "number"] | None, BeforeValidator(_in_lower_case)] = None

    @property
    def is_open(self) -> bool:
        """Whether its author left it to the full method to tell what its instances look like."""
        return not self.type and "proper" not in self.model_fields_set


class RelationFocus(_Predicate):
    arguments: Annotated[_Names, Field(min_length=2)]
    phrases: _Names = ()
    inverse_phrases: _Names = ()
    exclusive: bool | None = None
    """Whether only one first argument goes with the others. By default the full method infers it."""


def _class_sections(classes: object) -> object:
    """`City:` alone and `City: [city, town]` are short for a section with names."""
    if isinstance(classes, list) and all(isinstance(name, str) for name in classes):
        classes = dict.fromkeys(classes)
    if not isinstance(classes, Mapping):
        return classes
    sections = {}
    for name, section in classes.items():
        if section is None or isinstance(section, str | list | tuple):
            section = {"names": section}
        if isinstance(section, Mapping) and not any(_key(key) == "names" and v for key, v in section.items()):
            words = [word if word[1:].isupper() else word.lower() for word in _CAMEL_WORD.findall(str(name))]
            section = {**section, "names": [" ".join(words)]}
        sections[name] = section
    return sections


class Focus(_Section):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    classes: Annotated[
        dict[str, ClassFocus],
        BeforeValidator(_class_sections),
        Field(min_length=1, max_length=MAX_PREDICATES),
    ]
    relations: Annotated[
        dict[str, RelationFocus], BeforeValidator(lambda value: value or {}), Field(max_length=MAX_PREDICATES)
    ] = {}
    rules: _Phrases = ()
    """Paths of rule files."""
    engines: _Phrases = ()
    counter: str | None = None

    @property
    def predicates(self) -> dict[str, ClassFocus | RelationFocus]:
        return {**self.classes, **self.relations}

    @property
    def name_classes(self) -> dict[str, ClassFocus]:
        """Those whose instances are names or nouns, and not values."""
        return {name: section for name, section in self.classes.items() if not section.type}

    def arity(self, predicate: str) -> int:
        return len(self.relations[predicate].arguments) if predicate in self.relations else 1


def focus_of_classes(classes: Sequence[str]) -> Focus:
    """The focus that `--class city,town` stands for. A class is called after its first name."""
    sections = {}
    for names in classes:
        words = re.findall(r"[^\W_]+", names.split(",")[0])
        sections["".join(word[0].upper() + word[1:] for word in words)] = {"names": names.strip(", ")}
    try:
        if len(sections) == len(classes) and all(map(_IDENTIFIER.fullmatch, sections)):
            return Focus.model_validate({"classes": sections})
    except ValidationError:
        pass
    raise InputError("--class: give each class once, as its names with commas between, such as city,town.")


def load_focus(path: str | os.PathLike[str] | Mapping[str, object]) -> Focus:
    """Read a focus file or dict, with the lists that it names and its rule files' full paths filled in."""
    file = read_yaml_or_dict(path, "focus", _most_entries)
    _read_example_files(file)
    focus = file.validate(Focus)
    for section, predicates in (("classes", focus.classes), ("relations", focus.relations)):
        for name in predicates:
            _check_predicate(file, focus, section, name)
    return focus.model_copy(update={"rules": tuple(str(_beside(file.path, rules)) for rules in focus.rules)})


def _most_entries(keys: Sequence[str]) -> int | None:
    if len(keys) == 1 and _key(keys[0]) in ("classes", "relations"):
        return MAX_PREDICATES
    return MAX_NAMES if len(keys) > 1 and _key(keys[-1]) not in ("seeds", "anti_seeds") else None


def _beside(focus_path: Path, name: str) -> Path:
    return focus_path.absolute().parent / Path(name).expanduser()


def _read_example_files(file: YamlFile) -> None:
    for section, predicates in _items(file.data):
        for name, predicate in _items(predicates):
            arguments = next(
                (_as_list(v) for key, v in _items(predicate) if _key(key) == "arguments"), [name]
            )
            for key, value in _items(predicate):
                if (
                    _key(key) in ("seeds", "anti_seeds")
                    and isinstance(value, str)
                    and isinstance(arguments, list)
                ):
                    source = _beside(file.path, value)
                    if not source.is_file():
                        message = f"there is no file {source}. Name a file, or list the names in [brackets]."
                        raise file.error((section, name, key), message)
                    headers = [name, *arguments, *_listed_names(predicate) * (len(arguments) == 1)]
                    predicate[key] = read_names(source, len(arguments), [_spaced(each) for each in headers])


def _listed_names(section: object) -> list[object]:
    names = next((_as_list(value) for key, value in _items(section) if _key(key) == "names"), [])
    return names if isinstance(names, list) else []


def _spaced(name: object) -> str:
    return " ".join(_CAMEL_WORD.findall(str(name)))


def _items(value: object) -> list[tuple[Any, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


def _check_predicate(file: YamlFile, focus: Focus, section: str, name: str) -> None:
    predicate, arity = focus.predicates[name], focus.arity(name)
    if not _IDENTIFIER.fullmatch(name):
        raise file.error((section, name), "write this name as one word, such as SportsTeam.")
    if name in focus.classes and name in focus.relations:
        raise file.error(("relations", name), "a class has this name too. Rename one of them.")
    for position, argument in enumerate(predicate.arguments if isinstance(predicate, RelationFocus) else ()):
        if argument not in focus.classes:
            message = f"'{argument}' is not one of the classes. {did_you_mean(argument, focus.classes)}"
            raise file.error((section, name, "arguments", position), message)
    for key in ("seeds", "anti_seeds"):
        for position, example in enumerate(getattr(predicate, key)):
            if len(example) != arity:
                shape = "one name" if arity == 1 else f"{arity} names in [brackets]"
                raise file.error((section, name, key, position), f"expected {shape}, not {list(example)}.")
    if len(predicate.contexts) > MAX_NAMES:
        raise file.error((section, name, "contexts"), too_many(MAX_NAMES))
    for position, context in enumerate(predicate.contexts):
        words, wanted = re.findall(r"\w+", context), PLACEHOLDERS[:arity]
        if (
            any(words.count(letter) != 1 for letter in wanted)
            or len(words) == len(wanted)
            or arity > len(wanted)
        ):
            message = f'a context has {" and ".join(wanted)} once, among other words, as in "invoice from X".'
            raise file.error((section, name, "contexts", position), message)
