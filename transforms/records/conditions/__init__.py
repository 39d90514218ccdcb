"""The conditions that a test can make of a value. Many can also say where on a page they hold."""

from collections.abc import Callable

from schemas.ontology import Test
from transforms.records.conditions import formatting, measures, stated, wording
from transforms.records.conditions.base import Condition, Judge, Scope

__all__ = ["BUILDERS", "Condition", "Judge", "Scope"]

# A test's candidates come from the first of its conditions that can find any, so the narrowest are first.
BUILDERS: dict[str, Callable[[Test, Scope], Condition]] = {
    "classifier": wording.classifier,
    "markup": stated.in_markup,
    "url": stated.in_url,
    "source": stated.in_source,
    "link": stated.linked,
    "address_of": formatting.address_of,
    "pattern": wording.pattern,
    "regex": wording.matches_regex,
    "typed": wording.typed,
    "entity": wording.entity,
    "fills": formatting.fills,
    "whole": formatting.whole_piece,
    "header": formatting.header,
    "follows": lambda test, scope: wording.context(str(test.follows), scope, before=True),
    "precedes": lambda test, scope: wording.context(str(test.precedes), scope, before=False),
    "inside": formatting.inside,
    "hint": formatting.hinted,
    "contains": wording.contains,
    "below": lambda test, scope: formatting.near(str(test.below), test.reach, scope, before=True),
    "above": lambda test, scope: formatting.near(str(test.above), test.reach, scope, before=False),
    "site_wide": formatting.site_wide,
    "listed": formatting.listed,
    "length": measures.length,
    "range": measures.in_range,
    "distribution": measures.distribution,
    "axiom": measures.axiom,
}
