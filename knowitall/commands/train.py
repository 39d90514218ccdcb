import argparse
import shlex

from knowitall import options
from knowitall.fetch_options import add_fetch_options, fetch_settings
from knowitall.ontology_options import add_ontology_options


def register(subparsers: options.Subparsers) -> None:
    summary = "Learn from labelled pages, or from the corrections made to a run."
    parser = options.add_command(subparsers, "train", summary, run)
    text = "the records that each page has: JSON Lines, a sheet with a url column, or a run that was reviewed"
    parser.add_argument("--gold", required=True, metavar="GOLD", help=text)
    parser.add_argument("--out", required=True, metavar="MODEL", help="the folder to write, or to resume")
    add_ontology_options(parser, trained=False)
    add_fetch_options(parser)
    options.add_runner_options(parser)


def run(args: argparse.Namespace) -> None:
    from knowitall.jobs.extract import train
    from knowitall.model_summary import print_model
    from knowitall.results.summary import print_summary
    from knowitall.terminal import progress_display

    train(
        args.ontology,
        gold=args.gold,
        out=args.out,
        corpus=args.corpus,
        fields=args.fields,
        class_name=args.class_name,
        functions=args.functions,
        fetch=fetch_settings(args),
        read=options.read_options(args),
        runner=options.runner_settings(args),
        spacy_model=args.spacy_model,
        models=args.models,
        progress=progress_display(args.quiet),
    )
    print_model(args.out)
    print_summary(args.out)
    print(f"Next: knowitall extract --model {shlex.quote(args.out)} --corpus ... --out RUN")
