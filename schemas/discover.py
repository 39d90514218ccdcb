"""The settings of a discover run."""

from dataclasses import dataclass, fields

from schemas.errors import InputError

METHODS = ("full", "paper")
FEATURES = ("pmi-threshold", "pmi-density", "hits-threshold", "hits-density")
MAX_PROPOSED = 10_000
MAX_READS = 12_000


@dataclass(frozen=True, kw_only=True)
class DiscoverSettings:
    method: str = "full"
    features: str = "pmi-threshold"
    """How hit counts become evidence: one of the four variants of the paper's section 3.2."""
    proposed: int = 200
    """The paper's n: from how many extractions seeds are chosen."""
    seeds: int = 20
    """The paper's m."""
    discriminators: int = 5
    """The paper's k."""
    bootstrap_rounds: int = 2
    max_pages: int | None = None
    """None reads every matching page of a local corpus, and takes an outside engine's own default."""
    max_minutes: float | None = None
    """No cycle begins after this time."""
    max_counts: int | None = None
    """The most phrases to count. None is no limit on a local corpus, and an outside counter's default."""
    cutoff: float | None = None
    """The signal-to-noise ratio below which a predicate is dropped. None is 0.05, or off for a corpus."""
    max_per_site: int | None = None
    """The most documents of one site that count as support for one fact."""
    max_reads: int = 3_600
    """The most names that the reader is asked about. Each relation gets half as many statements."""
    reader: str | None = None
    """The URL of an OpenAI-compatible server that is to be the reader."""
    reader_model: str | None = None

    def check(self) -> None:
        for name, choices in (("method", METHODS), ("features", FEATURES)):
            if getattr(self, name) not in choices:
                raise InputError(f"--{name} {getattr(self, name)}: expected one of {', '.join(choices)}.")
        for field in fields(self)[2:-2]:
            value, may_be_zero = getattr(self, field.name), field.name in ("cutoff", "max_counts")
            if value is not None and not (value > 0 or (may_be_zero and value == 0)):
                raise InputError(f"--{field.name.replace('_', '-')} {value}: expected a number above 0.")
        if self.max_reads > MAX_READS:
            raise InputError(f"--max-reads {self.max_reads}: expected at most {MAX_READS:,}.")
        if self.reader and self.method == "paper":
            raise InputError("--reader: the paper's method has no reader. Leave out one of the two.")
        if self.reader_model and not self.reader:
            raise InputError("--reader-model names a model of the server that --reader names. Give that too.")
        if not self.seeds <= self.proposed <= MAX_PROPOSED:
            raise InputError(
                f"--proposed {self.proposed}: expected at least --seeds ({self.seeds}) "
                f"and at most {MAX_PROPOSED:,}."
            )
