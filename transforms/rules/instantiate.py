"""From templates and a focus to the rules of each class and relation."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product

from schemas.errors import InputError
from schemas.focus import PLACEHOLDERS, Focus, RelationFocus
from schemas.user_files import did_you_mean
from transforms.language.words import event_nouns, plurals
from transforms.rules.model import Binding, Constraint, Context, PatternSlot, Phrase, Rule, Variable

_CLASS_VARIABLE = re.compile(r"Class\d")
_RELATION = "Relation"
_EVENT_ENDINGS = ("tion", "sion", "ment", "over", "ing", "chase")
_USER_CONTEXT_PRECISION = 0.8


def instantiate(template: Rule, focus: Focus) -> list[Rule]:
    """The rules that a template gives for a focus. A plain rule is checked, and gives itself."""
    rules = []
    for predicates in _assignments(template, focus):
        variables = sorted(_variables(template))
        values = [_values(variable, predicates, focus, template) for variable in variables]
        for chosen in product(*values):
            rules.append(_fill(template, predicates, dict(zip(variables, chosen, strict=True)), focus))
    for rule in rules:
        _check(rule, focus)
    return [rule for rule in rules if not _binds_a_value(rule, focus)]


def _binds_a_value(rule: Rule, focus: Focus) -> bool:
    """Rules find noun phrases. The reader finds the relations that have dates and amounts."""
    return any(b.predicate in focus.classes and focus.classes[b.predicate].type for b in rule.bindings)


def rules_for(focus: Focus, templates: Iterable[Rule]) -> list[Rule]:
    """Every rule of a focus: from the templates, and from the contexts that its author gave."""
    every = (*templates, *context_rules(focus))
    return list(dict.fromkeys(rule for template in every for rule in instantiate(template, focus)))


def context_rules(focus: Focus) -> list[Rule]:
    """Those of the contexts that the focus's author gave."""
    contexts = ((name, text) for name, predicate in focus.predicates.items() for text in predicate.contexts)
    return [context_rule(focus, name, text, _USER_CONTEXT_PRECISION) for name, text in contexts]


def context_rule(focus: Focus, predicate: str, context: str, precision: float) -> Rule:
    """The rule for a phrase such as "invoice from X", or "X joined Y"."""
    classes = focus.relations[predicate].arguments if predicate in focus.relations else (predicate,)
    letters = PLACEHOLDERS[: len(classes)]
    pieces = [piece.strip() for piece in re.split(rf"\b([{letters}])\b", context) if piece.strip()]
    slots = {
        letter: ("NPList" if pieces[-1] == letter else "NP") + str(number)
        for number, letter in enumerate(letters, 1)
    }
    pattern = tuple(PatternSlot(slots[piece]) if piece in slots else Context((piece,)) for piece in pieces)
    phrases = tuple(Phrase(slot, head=True) for slot in slots.values())
    bindings = [Binding(name, (phrase,)) for name, phrase in zip(classes, phrases, strict=True)]
    constraints = [
        Constraint("properNoun", b.arguments[0]) for b in bindings if focus.classes[b.predicate].proper
    ]
    if len(classes) > 1:
        bindings.append(Binding(predicate, phrases))
    return Rule(pattern, tuple(constraints), tuple(bindings), precision=precision)


def bind_argument(rule: Rule, instance: str) -> Rule:
    """A relation's rule that looks only for one last argument, as in the paper's figure 4."""
    constraint = Constraint("equals", rule.target.arguments[-1], instance)
    keywords = (*rule.keywords, instance) if rule.keywords else ()
    return replace(rule, constraints=(*rule.constraints, constraint), keywords=keywords)


def _assignments(template: Rule, focus: Focus) -> Iterator[dict[str, str]]:
    """Each way to give predicates to Class1, Class2 and Relation."""
    target = template.target
    if target.predicate == _RELATION and _RELATION not in focus.relations:
        for name, relation in focus.relations.items():
            if len(relation.arguments) == len(target.arguments):
                yield {_RELATION: name} | {f"Class{i}": c for i, c in enumerate(relation.arguments, 1)}
    elif _CLASS_VARIABLE.fullmatch(target.predicate) and target.predicate not in focus.classes:
        yield from ({target.predicate: name} for name in focus.classes)
    else:
        yield {}


def _variables(template: Rule) -> set[str]:
    texts = [constraint.value for constraint in template.constraints]
    texts += [
        option for element in template.pattern if isinstance(element, Context) for option in element.options
    ]
    return {text for text in texts if isinstance(text, Variable)}


def _values(variable: str, predicates: Mapping[str, str], focus: Focus, template: Rule) -> Iterable[str]:
    *functions, subject = re.findall(r"\w+", variable)
    if subject not in predicates:
        raise InputError(f"{template.place}: {variable} is used, but the rule binds nothing to {subject}.")
    predicate = focus.predicates[predicates[subject]]
    if isinstance(predicate, RelationFocus):
        return _relation_forms(predicate)[functions[0]]
    if functions[0] == "plural":
        return dict.fromkeys(plural for name in predicate.names for plural in plurals(name))
    return predicate.names


def _relation_forms(relation: RelationFocus) -> dict[str, Iterable[str]]:
    verbs = [phrase for phrase in relation.phrases if " " not in phrase]
    events = [noun for verb in verbs for noun in event_nouns(verb)]
    events += [name for name in relation.names if name.endswith(_EVENT_ENDINGS)]
    return {
        "name": [name for name in relation.names if name not in events],
        "phrase": relation.phrases,
        "inverse": relation.inverse_phrases,
        "passive": [verb for verb in verbs if not verb.endswith("s")],
        "event": dict.fromkeys(events),
    }


def _fill(template: Rule, predicates: Mapping[str, str], values: Mapping[str, str], focus: Focus) -> Rule:
    def text(value: str) -> str:
        return values[value] if isinstance(value, Variable) else value

    bindings = tuple(
        replace(b, predicate=predicates.get(b.predicate, b.predicate)) for b in template.bindings
    )
    common_nouns = {
        binding.arguments[0].slot
        for binding in bindings
        if predicates and binding.predicate in focus.classes and not focus.classes[binding.predicate].proper
    }
    return replace(
        template,
        pattern=tuple(
            replace(element, options=tuple(map(text, element.options)))
            if isinstance(element, Context)
            else element
            for element in template.pattern
        ),
        constraints=tuple(
            replace(constraint, value=text(constraint.value))
            for constraint in template.constraints
            if not (constraint.test == "properNoun" and constraint.phrase.slot in common_nouns)
        ),
        bindings=bindings,
    )


def _check(rule: Rule, focus: Focus) -> None:
    for binding in rule.bindings:
        name, given = binding.predicate, len(binding.arguments)
        kind, known = ("class", focus.classes) if given == 1 else ("relation", focus.relations)
        if name not in known:
            raise InputError(f"{rule.place}: the focus has no {kind} '{name}'. {did_you_mean(name, known)}")
        if focus.arity(name) != given:
            raise InputError(f"{rule.place}: {name} takes {focus.arity(name)} arguments, not {given}.")
