import argparse

from knowitall import options
from knowitall.ontology_options import add_functions_option
from knowitall.selection import add_run_argument
from schemas.corpus import ReadOptions


def register(subparsers: options.Subparsers) -> None:
    summary = "Bring a finished run or index up to date with files that are new, changed or gone."
    parser = options.add_command(subparsers, "add", summary, run)
    add_run_argument(parser)
    options.add_corpus_options(parser)
    add_functions_option(parser)
    options.add_models_option(parser)
    options.add_runner_options(parser)


def run(args: argparse.Namespace) -> None:
    from knowitall.jobs.discover import add
    from knowitall.results.summary import print_summary
    from knowitall.terminal import progress_display

    read = options.read_options(args)
    add(
        args.run,
        corpus=args.corpus,
        read=None if read == ReadOptions() else read,
        functions=args.functions,
        models=args.models,
        runner=options.runner_settings(args),
        progress=progress_display(args.quiet),
    )
    print_summary(args.run)
