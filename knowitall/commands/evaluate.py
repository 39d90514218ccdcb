import argparse
from pathlib import Path

from knowitall.options import Subparsers, add_command
from knowitall.selection import add_names_option, add_run_argument


def register(subparsers: Subparsers) -> None:
    summary = "Measure precision, recall and calibration against your own list or labelled pages."
    parser = add_command(subparsers, "evaluate", summary, run)
    add_run_argument(parser)
    text = "for facts, a list of true ones or a folder of lists such as City.csv; for records, labelled pages"
    parser.add_argument(
        "--gold", type=Path, nargs="+", action="extend", required=True, metavar="PATH", help=text
    )
    add_names_option(parser)
    parser.add_argument("--new", metavar="SHEET.csv", help="write what the run has and your list does not")
    parser.add_argument("--missed", metavar="LIST.csv", help="write what your list has and the run does not")
    parser.add_argument("--plot", metavar="PLOT.svg", help="(default: RUN/evaluation.svg)")
    parser.add_argument("--format", choices=("text", "jsonl"), default="text", help="(default: text)")


def run(args: argparse.Namespace) -> None:
    from knowitall.evaluate.command import OutputFiles, evaluate

    outputs = OutputFiles(args.plot, args.new, args.missed, args.format == "jsonl")
    evaluate(args.run, args.gold, args.names, outputs)
