"""From what a user asked for, or what a run stored of that, to the Plan of a generation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from beam_pipelines.discover.job import Plan
from beam_pipelines.run.directory import Run
from beam_pipelines.run.progress import Progress
from knowitall.jobs.paths import PathLike
from schemas.discover import DiscoverSettings
from schemas.errors import InputError
from schemas.facts import Verdict
from schemas.focus import Focus
from schemas.verdicts import VERDICTS, parse_verdicts
from transforms.assess.verdicts import Verdicts
from transforms.language.model import find_model
from transforms.models.hub import Models, find_models
from transforms.models.server import ChatServer
from transforms.relations.claims import templates_of
from transforms.rules.instantiate import context_rules, rules_for
from transforms.rules.parser import parse_rules, shipped_templates, shipped_text
from transforms.storage import files


def plan_for(
    focus: Focus, settings: DiscoverSettings, sources: Mapping[str, str], reviewed: Sequence[Verdict] = ()
) -> Plan:
    """`sources` has the text of each of the user's rule files, by its name."""
    is_full = settings.method == "full"
    for name in sorted(focus.classes.keys() - focus.name_classes.keys()):
        if not is_full:
            raise InputError(
                f"classes.{name}: a class of values needs the full method. Leave out --method paper."
            )
    if not focus.name_classes:
        raise InputError(
            "classes: all of these are values. Add a class of names, and a relation that joins them."
        )
    shipped = "paper.rules", *["full.rules"] * is_full
    templates = [template for name in shipped for template in shipped_templates(name)]
    rules = rules_for(
        focus, templates + [rule for path, text in sources.items() for rule in parse_rules(text, path)]
    )
    texts = [*map(shipped_text, shipped), *sources.values(), *map(str, context_rules(focus))]
    ruled = {binding.predicate for rule in rules for binding in rule.bindings}
    for name, relation in focus.relations.items():
        if name not in ruled and not (is_full and any(templates_of(focus, relation))):
            fix = (
                "names, phrases or contexts"
                if is_full or focus.arity(name) == 2
                else "contexts with X, Y and Z, or a rule file"
            )
            raise InputError(f"relations.{name}: no rule can find this relation. Give it {fix}.")
    return Plan(focus, settings, texts, rules, Verdicts.of(focus, reviewed))


def stored_plan(run: Run) -> Plan:
    stored, file = run.manifest.settings, files.join(run.path, VERDICTS)
    settings = DiscoverSettings(**{name: stored[name] for name in stored.keys() & asdict(DiscoverSettings())})
    sources = {f"rule file {number}": text for number, text in enumerate(stored["rules"], 1)}
    reviewed = parse_verdicts(files.read_bytes(file)) if files.exists(file) else []
    return plan_for(Focus.model_validate(stored["focus"]), settings, sources, reviewed)


def models_for(
    focus: Focus,
    settings: DiscoverSettings,
    folder: PathLike | None,
    spacy_model: str | None,
    progress: Progress,
) -> Models:
    tagger = find_model(spacy_model)
    if settings.method == "paper":
        return Models(tagger)
    return replace(
        find_models(folder, bool(focus.relations) and not settings.reader, progress.note), tagger=tagger
    )


def server_for(settings: DiscoverSettings, run_path: str) -> ChatServer | None:
    cache = files.join(files.absolute(run_path), "cache", "reader-v1")
    return ChatServer(settings.reader, settings.reader_model, cache).resolved() if settings.reader else None
