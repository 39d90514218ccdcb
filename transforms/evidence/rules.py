"""What the rules that found a fact say. The paper's prior comes from them."""

from collections.abc import Iterator

from schemas.facts import Clue
from transforms.assess.assessor import describe_support, logit, redundancy
from transforms.evidence.dossier import Dossier
from transforms.rules.model import DEFAULT_PRECISION

WORDS = {
    "prior": ("prior", "any candidate"),
    "rule": ("rules", "a rule found it"),
    "support": ("rules", "several rules or documents have it"),
}


def clues(dossier: Dossier) -> Iterator[Clue]:
    candidate, precisions = dossier.candidate, dossier.assessor.precisions
    rated = ((precisions.get(rule, DEFAULT_PRECISION), rule) for rule in candidate.rules)
    precision, best = max(rated, default=(DEFAULT_PRECISION, "no rule"))
    if dossier.method == "paper":
        yield Clue("prior", logit(precision), best)
    else:
        yield Clue("prior", 1)
        if candidate.rules:
            yield Clue("rule", precision, best)
    if weight := redundancy(candidate):
        yield Clue("support", weight, describe_support(candidate))
