import argparse

from knowitall import options
from knowitall.fetch_options import add_fetch_options, fetch_settings
from knowitall.ontology_options import add_ontology_options


def register(subparsers: options.Subparsers) -> None:
    summary = "Extract the records that a few field names or an ontology describe, from pages of any site."
    parser = options.add_command(subparsers, "extract", summary, run)
    parser.add_argument("--out", required=True, metavar="RUN", help="the folder to write, or to resume")
    add_ontology_options(parser, trained=True)
    add_fetch_options(parser)
    options.add_runner_options(parser)


def run(args: argparse.Namespace) -> None:
    from knowitall.jobs.extract import extract
    from knowitall.results.summary import print_summary
    from knowitall.terminal import progress_display

    extract(
        args.ontology,
        out=args.out,
        corpus=args.corpus,
        fields=args.fields,
        class_name=args.class_name,
        model=args.model,
        functions=args.functions,
        induce=args.induce,
        fetch=fetch_settings(args),
        read=options.read_options(args),
        runner=options.runner_settings(args),
        spacy_model=args.spacy_model,
        models=args.models,
        progress=progress_display(args.quiet),
    )
    print_summary(args.out)
