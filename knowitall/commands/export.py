import argparse

from knowitall.options import Subparsers, add_command
from knowitall.selection import add_run_argument, add_selection_options, selection_from


def register(subparsers: Subparsers) -> None:
    summary = "Write a run's facts or records to a database, XLSX, CSV, JSON Lines, Parquet or RDF."
    parser = add_command(subparsers, "export", summary, run)
    add_run_argument(parser)
    text = (
        "a .sqlite, .xlsx, .csv, .jsonl, .parquet, .ttl or .nt file, or a URL such as "
        "postgresql://user@host/database (default: RUN/results.sqlite)"
    )
    parser.add_argument("--out", metavar="TARGET", help=text)
    parser.add_argument("--name", help="what a database calls this run (default: the folder's name)")
    parser.add_argument("--schema", help="the PostgreSQL schema for the tables; created if it is missing")
    parser.add_argument("--base", metavar="IRI", help="how the IRIs in RDF begin (default: urn:knowitall:)")
    add_selection_options(parser)


def run(args: argparse.Namespace) -> None:
    from knowitall.export.targets import Target, export

    export(args.run, selection_from(args), Target(args.out, args.base, args.name, args.schema))
