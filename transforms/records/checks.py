"""A test from the ontology, compiled: all of its conditions together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress

from pydantic import BaseModel

from schemas.ontology import OntologyError, Test
from transforms.records.conditions import BUILDERS, Condition, Judge, Scope
from transforms.records.page import Span
from transforms.records.probability import Outcome
from transforms.records.values import Value
from transforms.records.view import NOWHERE, Occurrence, PageView

_FIGURES = {"name", "precision", "recall", "group", "propose"}
_NAME_CHARACTERS = 60


@contextmanager
def located(*steps: str | int) -> Iterator[None]:
    """Adds to the place in the file of a fault that is raised inside."""
    try:
        yield
    except OntologyError as error:
        if error.location[:1] != ("patterns",):
            error.location = (*steps, *error.location)
        raise


def describe(test: BaseModel) -> str:
    """A test's name, or else its conditions as they were written."""
    written = test.model_dump(mode="json", exclude_defaults=True, exclude=_FIGURES)
    text = ", ".join(key if value is True else f"{key}: {value}" for key, value in written.items())
    text = " ".join(text.split())
    short = text if len(text) <= _NAME_CHARACTERS else f"{text[: _NAME_CHARACTERS - 1]}…"
    return getattr(test, "name", None) or short


class Check:
    def __init__(self, test: Test, scope: Scope) -> None:
        self.name = describe(test)
        self._conditions: list[Condition] = []
        for key, build in BUILDERS.items():
            if getattr(test, key):
                with located(key):
                    self._conditions.append(build(test, scope))
        inner: list[Check] = []
        for key, compare in (("elsewhere", _elsewhere), ("first", _first)):
            if nested := getattr(test, key):
                with located(key):
                    inner.append(Check(nested, scope))
                self._conditions.append(compare(inner[-1], scope.label))
        with located("unless"):
            self._exception = Check(test.unless, scope) if test.unless else None
        if not (self._conditions or self._exception):
            raise OntologyError("this tests nothing. Add a condition, such as 'pattern' or 'follows'.")
        if test.reach and not (test.hint or test.below or test.above):
            raise OntologyError("'reach' belongs with 'hint', 'below' or 'above'. Add one.", ("reach",))
        inner += filter(None, [self._exception])
        self.asks_classifier: bool = test.classifier or any(check.asks_classifier for check in inner)
        self.entity_labels: set[str] = {label.upper() for label in test.entity}
        self.entity_labels |= {label for check in inner for label in check.entity_labels}
        self._find = next((condition.find for condition in self._conditions if condition.find), None)
        self.only_weighs: bool = any(part.only_weighs for part in self._conditions) or any(
            check.only_weighs for check in inner
        )
        self.can_find = self._find is not None and not self.only_weighs

    def find(self, view: PageView) -> Iterator[Span | Occurrence]:
        """Places where it may hold. Reading a value is dear, so its place is tested first."""
        judges = [
            judge
            for c in self._conditions
            if c.needs_place and not c.reads_value and (judge := c.judge(view))
        ]
        probe, container = Occurrence(0, 0, "", Value("")), view.page.container
        for place in self._find(view) if self._find else ():
            if isinstance(place, tuple) and place[0] < place[1]:
                probe.start, probe.end = place
                probe.element = container(*place)
                for judge in judges:
                    if not judge(probe):
                        break
                else:
                    yield place
            else:
                yield place

    def outcomes(self, view: PageView, mentions: Sequence[Occurrence]) -> list[Outcome]:
        outcomes: list[Outcome] = [1.0] * len(mentions)
        holding: Sequence[int] = range(len(mentions))
        for position, condition in enumerate(self._conditions):
            if not holding:
                break
            tested = mentions if not position else [mentions[number] for number in holding]
            if (judge := condition.judge(view)) is None:
                found: list[Outcome] = [None] * len(tested)
            elif condition.needs_place:
                found = [judge(mention) if mention.start != NOWHERE else None for mention in tested]
            else:
                found = [*map(judge, tested)]
            if position:
                for number, outcome in zip(holding, found, strict=True):
                    outcomes[number] = outcome and outcome * (outcomes[number] or 0)
            else:
                outcomes = found
            holding = [*compress(holding, found)]
        if self._exception:
            excepted = self._exception.outcomes(view, [mentions[number] for number in holding])
            for number, outcome in zip(holding, excepted, strict=True):
                if outcome:
                    outcomes[number] = 0.0
        return outcomes


def _elsewhere(check: Check, label: str) -> Condition:
    def judge(view: PageView) -> Judge:
        mentions = view.mentions.get(label, ())
        places: dict[str, set[int]] = {}
        for mention, outcome in zip(mentions, check.outcomes(view, mentions), strict=True):
            if outcome:
                places.setdefault(mention.value.key, set()).add(mention.start)
        return lambda mention: any(start != mention.start for start in places.get(mention.value.key, ()))

    return Condition(judge, needs_place=False)


def _first(check: Check, label: str) -> Condition:
    def judge(view: PageView) -> Judge | None:
        mentions = view.mentions.get(label, ())
        holding = compress(mentions, check.outcomes(view, mentions))
        first = min(holding, key=lambda mention: (mention.start, -mention.end), default=None)
        return (lambda mention: mention.value.key == first.value.key) if first else None

    return Condition(judge, needs_place=False)
