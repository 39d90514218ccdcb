"""Reading an ontology's file with all that it names, and checking it before any work begins."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knowitall.drafting.field_list import from_fields
from knowitall.jobs.paths import PathLike
from knowitall.results.facts import read_facts
from knowitall.results.folder import Folder
from knowitall.results.run import open_results
from knowitall.selection import ACCEPTED
from schemas.errors import InputError
from schemas.ontology import Ontology, OntologyError, WordList
from schemas.records import STORED_ONTOLOGY
from schemas.sheets import read_name_list
from schemas.user_files import YamlFile, did_you_mean, read_text, read_yaml_or_dict
from transforms.records.expressions import Functions, load_functions
from transforms.records.extractor import Extractor

OntologySource = PathLike | Mapping[str, Any]


@dataclass(frozen=True)
class CheckedOntology:
    ontology: Ontology
    """With the words of its lists read in."""
    functions: str
    extractor: Extractor


def choose_ontology(
    ontology: OntologySource | None,
    fields: str | Sequence[str] | None,
    class_name: str | None,
    stored_in: PathLike | None,
    functions: PathLike | None,
) -> CheckedOntology:
    """The one that is given or that fields describe, or else the copy that a run or a model holds."""
    code = Path(functions) if functions else None
    if ontology is not None and fields is not None:
        raise InputError("Give an ontology or --fields, and not both.")
    if class_name and fields is None:
        raise InputError("--class says what --fields are of. Give those too, or leave it out.")
    if fields is not None:
        return load_ontology(from_fields(fields, class_name).as_ontology(), code)
    if ontology is not None:
        return load_ontology(ontology, code)
    stored = Folder(os.fspath(stored_in)).read_bytes(STORED_ONTOLOGY) if stored_in else None
    if not stored:
        raise InputError(
            "Say what to extract: give an ontology, or fields as in --fields title,author,price:price."
        )
    parsed = YamlFile(Path(STORED_ONTOLOGY), json.loads(stored), None)
    return _checked(parsed, parsed.validate(Ontology), code)


def load_ontology(source: OntologySource, functions: Path | None = None) -> CheckedOntology:
    file = read_yaml_or_dict(source, "ontology")
    ontology = file.validate(Ontology)
    for name, words in ontology.lists.items():
        with _placed(file, "lists", name):
            ontology.lists[name] = WordList(
                words=_words(words, file.path.parent), case_sensitive=words.case_sensitive
            )
    return _checked(file, ontology, functions)


def _checked(file: YamlFile, ontology: Ontology, functions: Path | None) -> CheckedOntology:
    source = read_text(functions) if functions else ""
    with _placed(file):
        return CheckedOntology(ontology, source, Extractor(ontology, _functions(source, functions)))


@contextmanager
def _placed(file: YamlFile, *steps: str) -> Iterator[None]:
    try:
        yield
    except OntologyError as error:
        raise file.error((*steps, *error.location), str(error)) from error


def _functions(source: str, path: Path | None) -> Functions:
    try:
        return load_functions(source)
    except Exception as error:
        raise InputError(
            f"--functions {path}: it cannot be loaded: {type(error).__name__}: {error}"
        ) from error


def _words(words: WordList, folder: Path) -> list[str]:
    if not (words.words or words.file or words.run):
        raise OntologyError("the list is empty. Give it 'words', a 'file' or a 'run'.")
    found = list(words.words)
    for key, read in (("file", _words_of_file), ("run", _words_of_run)):
        if written := getattr(words, key):
            try:
                found += read(
                    words, written if "://" in written else str(folder / Path(written).expanduser())
                )
            except InputError as error:
                raise OntologyError(str(error), (key,)) from error
    return list(dict.fromkeys(found))


def _words_of_file(words: WordList, path: str) -> list[str]:
    names = read_name_list(Path(path), 1, [words.column] if words.column else ())
    column = names.columns[0]
    if words.column:
        headings = [heading.casefold() for heading in names.header]
        if words.column.casefold() not in headings:
            advice = did_you_mean(words.column, names.header) if headings else "Add it to the first row."
            raise InputError(f"{path} has no column '{words.column}'. {advice}")
        column = headings.index(words.column.casefold())
    if not names.rows:
        raise InputError(f"{path} has no entries. Write one a line, or remove the list.")
    return [row.cell(column) for row in names.rows if row.cell(column)]


def _words_of_run(words: WordList, path: str) -> list[str]:
    import pyarrow.compute as pc

    folder, manifest = open_results(path)
    if manifest.job != "discover":
        raise InputError(f"{path} holds the output of '{manifest.job}'. Name a discover run.")
    facts = read_facts(folder)
    facts = facts.filter(pc.equal(pc.list_value_length(facts["arguments"]), 1))
    classes = sorted(pc.unique(facts["predicate"]).to_pylist())
    wanted = words.predicate or (classes[0] if len(classes) == 1 else "")
    if wanted not in classes:
        raise InputError(
            f"say which class of {path} to take, with 'predicate'. {did_you_mean(wanted, classes)}"
        )
    rows = facts.filter(pc.equal(facts["predicate"], wanted)).select(
        ["arguments", "aliases", "probability", "verdict"]
    )
    return sorted(
        name
        for row in rows.to_pylist()
        if row["verdict"] == ACCEPTED or (not row["verdict"] and row["probability"] >= words.min_probability)
        for name in (*row["arguments"], *row["aliases"])
    )
