"""What a person has said of facts: the seeds and anti-seeds of a focus, and a review's verdicts."""

from collections.abc import Iterable
from dataclasses import dataclass

from schemas.facts import Fact, Verdict
from schemas.focus import Focus
from schemas.verdicts import VerdictKey, standing, verdict_key


@dataclass(frozen=True)
class Verdicts:
    given: dict[VerdictKey, Verdict]
    reviewed: dict[VerdictKey, Verdict]

    @classmethod
    def of(cls, focus: Focus, reviewed: Iterable[Verdict] = ()) -> "Verdicts":
        given = (
            Verdict(name, arguments, accepted)
            for name, section in focus.predicates.items()
            for accepted, examples in ((True, section.seeds), (False, section.anti_seeds))
            for arguments in examples
        )
        return cls(standing(given), standing(reviewed))

    def on(self, predicate: str) -> dict[tuple[str, ...], bool]:
        verdicts = (self.given | self.reviewed).values()
        return {v.arguments: v.accepted for v in verdicts if v.predicate == predicate}

    def is_reviewed(self, predicate: str) -> bool:
        return any(verdict.predicate == predicate for verdict in self.reviewed.values())

    def about(self, fact: Fact) -> tuple[bool, str] | None:
        """Whether it holds, and who says so. A review outranks the focus, and a name its aliases."""
        spellings = (fact.arguments, *(alias.split(" | ") for alias in fact.aliases))
        for verdicts, names in (
            (self.reviewed, ("rejected", "accepted")),
            (self.given, ("anti-seed", "seed")),
        ):
            for spelling in spellings if verdicts else ():
                if verdict := verdicts.get(verdict_key(fact.predicate, spelling)):
                    return verdict.accepted, names[verdict.accepted]
        return None
