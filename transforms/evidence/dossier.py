"""What a source of evidence about facts is shown."""

from dataclasses import dataclass

from schemas.mentions import Candidate
from transforms.assess.assessor import Assessor
from transforms.assess.discriminators import Counts


@dataclass(frozen=True, slots=True)
class Dossier:
    candidate: Candidate
    counts: Counts | None
    assessor: Assessor
    method: str
