"""The paper's evidence: how often a name stands in phrases such as "city of X"."""

from collections.abc import Iterator
from dataclasses import replace

from schemas.facts import Clue
from transforms.evidence.dossier import Dossier

WORDS = {"pmi": ("pmi", "phrase counts")}

_MOST = 10.0


def clues(dossier: Dossier) -> Iterator[Clue]:
    counted = dossier.assessor.evidence(dossier.counts)
    if dossier.method == "paper":
        return iter(counted)
    # Discriminators are far from independent, and one wording that is repeated has many hits.
    scale = _MOST / max(_MOST, abs(sum(clue.value for clue in counted)))
    trust = 1 - 1 / max(1, dossier.candidate.wordings)
    return (replace(clue, value=clue.value * scale * (trust if clue.value > 0 else 1)) for clue in counted)
