"""Which facts or records a command works on, and the flags that say so."""

import argparse
from dataclasses import dataclass

from knowitall.options import positive_int, probability
from schemas.errors import InputError

ACCEPTED, REJECTED, UNJUDGED, ANY = "accepted", "rejected", "none", "any"


@dataclass(frozen=True)
class Selection:
    names: tuple[str, ...] = ()
    """Predicates, or classes of records. Empty for all."""
    min_probability: float = 0.0
    max_probability: float = 1.0
    match: str = ""
    verdict: str | None = None
    """None keeps all but the rejected."""
    min_documents: int = 0
    url: str = ""
    whole: bool = False
    """Leave out attributes that stand alone."""


def add_run_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the folder that discover or extract wrote")


def add_names_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--predicate",
        "--class",
        dest="names",
        type=lambda text: [name.strip() for name in text.split(",") if name.strip()],
        action="extend",
        default=[],
        metavar="NAME",
        help="only this class or relation; may be repeated",
    )


def add_selection_options(parser: argparse.ArgumentParser, records: bool = True) -> None:
    group = parser.add_argument_group("filters")
    add_names_option(group)
    text = "only at this probability or more; what you accepted always passes"
    group.add_argument("--min-probability", type=probability, default=0.0, metavar="P", help=text)
    text = "only at this probability or less"
    group.add_argument("--max-probability", type=probability, default=1.0, metavar="P", help=text)
    text = "only names, aliases or values that have this text, whatever its case and accents"
    group.add_argument("--match", default="", metavar="TEXT", help=text)
    text = "only facts or records with this verdict from review"
    group.add_argument("--verdict", choices=(ACCEPTED, REJECTED, UNJUDGED, ANY), help=text)
    text = "only facts found in this many documents or more"
    group.add_argument("--min-documents", type=positive_int, default=0, metavar="N", help=text)
    parser.set_defaults(url="", whole=False)
    if records:
        group.add_argument("--url", default="", metavar="TEXT", help="only records whose URL has this text")
        group.add_argument("--whole", action="store_true", help="only records, not values that stand alone")


def selection_from(args: argparse.Namespace) -> Selection:
    if args.min_probability > args.max_probability:
        raise InputError("--min-probability is above --max-probability, so nothing could pass. Swap them.")
    return Selection(
        tuple(args.names),
        args.min_probability,
        args.max_probability,
        args.match,
        args.verdict,
        args.min_documents,
        args.url,
        args.whole,
    )
