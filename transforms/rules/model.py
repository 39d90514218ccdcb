"""Extraction rules as data, and as text in the rule language."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from schemas.focus import PLACEHOLDERS

DEFAULT_PRECISION = 0.6
TOPIC = "topic"
"""Stands where a slot would, for the subject of the document."""


class Variable(str):
    """In a template, a term such as `plural(name(Class1))` that instantiation replaces with text."""


@dataclass(frozen=True)
class Context:
    """Literal text: any one of `options`."""

    options: tuple[str, ...]
    optional: bool = False

    def __str__(self) -> str:
        text = " | ".join(map(_quoted, self.options))
        return f"{{{text}}}" if self.optional else f"({text})" if len(self.options) > 1 else text


@dataclass(frozen=True)
class PatternSlot:
    name: str

    @property
    def kind(self) -> str:
        return self.name.rstrip("0123456789")

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Phrase:
    """What fills a slot, or its head. For a list, each item."""

    slot: str
    head: bool = False

    def __str__(self) -> str:
        text = f"each({self.slot})" if PatternSlot(self.slot).kind == "NPList" else self.slot
        return f"head({text})" if self.head else text


@dataclass(frozen=True)
class Constraint:
    test: str
    """equals, properNoun, pluralNoun or subject."""
    phrase: Phrase
    value: str = ""

    def __str__(self) -> str:
        return (
            f"{self.phrase} = {_quoted(self.value)}"
            if self.test == "equals"
            else f"{self.test}({self.phrase})"
        )


@dataclass(frozen=True)
class Binding:
    predicate: str
    arguments: tuple[Phrase, ...]

    def __str__(self) -> str:
        if len(self.arguments) == 1:
            return f"instanceOf({self.predicate}, {self.arguments[0]})"
        return f"{self.predicate}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Rule:
    pattern: tuple[Context | PatternSlot, ...]
    constraints: tuple[Constraint, ...]
    bindings: tuple[Binding, ...]
    keywords: tuple[str, ...] = ()
    """The query that the rule's author chose; otherwise it is made from the literals."""
    precision: float = DEFAULT_PRECISION
    """The share of its extractions that are right, before anything is known about the corpus."""
    place: str = field(default="", compare=False)
    """file:line:column, for error messages."""

    @property
    def target(self) -> Binding:
        """The relation that it finds, or else the class."""
        return self.bindings[-1]

    def required_text(self, slot: str) -> str | None:
        equalities = (c for c in self.constraints if c.test == "equals" and c.phrase.slot == slot)
        return next((constraint.value for constraint in equalities), None)

    def placeholder(self, slot: str) -> str | None:
        """X for the first argument of the target, Y for the second."""
        slots = [phrase.slot for phrase in self.target.arguments]
        if slot not in slots:
            return None
        return PLACEHOLDERS[slots.index(slot)] if len(slots) <= len(PLACEHOLDERS) else slot

    @cached_property
    def name(self) -> str:
        """How the tables refer to it: "cities such as X"."""
        words = []
        for element in self.pattern:
            if isinstance(element, PatternSlot):
                words.append(self.required_text(element.name) or self.placeholder(element.name) or "…")
            elif not element.optional:
                words.append("/".join(element.options[:2]))
        return re.sub(r" (?=,|:|'s|-\w)|(?<=\w-) ", "", " ".join(words))

    def __str__(self) -> str:
        lines = [" ".join(map(str, self.pattern)), *(f"  & {constraint}" for constraint in self.constraints)]
        lines.append("  => " + "\n  & ".join(map(str, self.bindings)))
        if self.keywords:
            lines.append("  keywords: " + ", ".join(map(_quoted, self.keywords)))
        lines.append(f"  precision: {self.precision:g}")
        return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    if isinstance(text, Variable):
        return text
    return '"' + "".join("\\" + c if c in '\\"“”' else c for c in text) + '"'
