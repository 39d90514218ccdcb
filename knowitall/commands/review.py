import argparse
from pathlib import Path

from knowitall.options import Subparsers, add_command, positive_int
from knowitall.selection import Selection, add_run_argument, add_selection_options, selection_from
from schemas.errors import InputError


def register(subparsers: Subparsers) -> None:
    summary = "Accept, reject or correct facts and records, and estimate precision."
    parser = add_command(subparsers, "review", summary, run)
    add_run_argument(parser)
    group = parser.add_argument_group(
        "what to review", "By default, those without a verdict: facts best first, and records page by page."
    )
    choice = group.add_mutually_exclusive_group()
    text = "N at random for each class or relation, to estimate precision"
    choice.add_argument("--sample", type=positive_int, metavar="N", help=text)
    choice.add_argument("--seeds", action="store_true", help="the seeds that the assessor was trained on")
    choice.add_argument(
        "--limit", type=positive_int, metavar="N", help="the N of each class or relation that teach the most"
    )
    group = parser.add_argument_group("how", "By default, at the terminal.")
    group.add_argument("--out", metavar="SHEET", help="write a sheet to fill in: .xlsx or .csv")
    group.add_argument(
        "--load",
        type=Path,
        metavar="SHEET",
        help="take the verdicts from a sheet, or from the file that a report saved",
    )
    for flag, text in (("accept", "accept"), ("reject", "reject"), ("clear", "withdraw the verdicts on")):
        group.add_argument(
            f"--{flag}",
            nargs="+",
            action="extend",
            default=[],
            metavar="NAME",
            help=f"{text} these facts, or records by id",
        )
    group.add_argument(
        "--estimate", action="store_true", help="only print the precision of the reviewed sample"
    )
    add_selection_options(parser)


def run(args: argparse.Namespace) -> None:
    from knowitall.results.run import open_results
    from knowitall.review.facts import FactReview
    from knowitall.review.records import RecordReview

    verdicts = ((args.accept, True), (args.reject, False), (args.clear, None))
    named = [(name, accepted) for names, accepted in verdicts for name in names]
    selection = selection_from(args)
    choosing = args.sample or args.seeds or args.limit or args.out or selection != Selection(selection.names)
    if sum(map(bool, (choosing, args.load, named, args.estimate))) > 1:
        raise InputError(
            "--load, --estimate and --accept/--reject/--clear each go alone, or with --predicate. "
            "Give them in turn."
        )
    folder, manifest = open_results(args.run)
    review = (FactReview if manifest.job == "discover" else RecordReview)(
        args.run, folder, manifest, selection
    )
    if args.load:
        review.load(args.load)
    elif named:
        review.decide(named)
    elif args.estimate:
        review.print_estimates(required=True)
    else:
        sheet = review.sheet_path(args.out) if args.out else None
        rows = review.sampled(args.sample) if args.sample else review.listed(args.limit, args.seeds)
        if sheet:
            review.write(rows, sheet)
        else:
            review.ask(rows)
