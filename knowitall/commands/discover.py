import argparse
from dataclasses import fields

from knowitall import options
from knowitall.engine_options import add_engine_options, engine_settings
from knowitall.fetch_options import add_fetch_options
from knowitall.options import Subparsers, positive_int, positive_number
from schemas.discover import FEATURES, METHODS, DiscoverSettings


def register(subparsers: Subparsers) -> None:
    summary = "Find the instances of classes and relations, each with a probability."
    parser = options.add_command(subparsers, "discover", summary, run)
    add = parser.add_argument
    add("focus", nargs="?", metavar="FOCUS.yaml", help="the classes and relations to find")
    text = "in place of a focus file: one class's names, such as city,town; may be repeated"
    add("--class", dest="classes", action="append", default=[], metavar="NAMES", help=text)
    add("--out", required=True, metavar="RUN", help="the folder to write, or to resume")
    add("--index", metavar="INDEX", help="read what 'knowitall index' stored")
    text = "a file of further rules or templates; may be repeated"
    add("--rules", action="append", default=[], metavar="FILE", help=text)
    text = "paper: generic rules and PMI; full: also a reader, and all that is learned (default: full)"
    add("--method", choices=METHODS, help=text)
    options.add_model_option(parser)
    options.add_models_option(parser)
    options.add_corpus_options(parser)
    _add_budgets(parser)
    _add_reader(parser)
    _add_training(parser)
    add_engine_options(parser)
    add_fetch_options(parser)
    options.add_runner_options(parser)
    defaults = DiscoverSettings()
    parser.set_defaults(**{field.name: getattr(defaults, field.name) for field in fields(defaults)})


def _add_budgets(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("budgets", "A local corpus has none by default.").add_argument
    add("--max-pages", type=positive_int, metavar="N", help="the most pages that rules are applied to")
    add("--max-minutes", type=positive_number, metavar="N", help="begin no cycle after this time")
    add("--max-counts", type=int, metavar="N", help="the most phrases to count")
    text = "drop a predicate when its signal-to-noise ratio falls below this (engines: 0.05; 0 is off)"
    add("--cutoff", type=float, metavar="RATIO", help=text)
    text = "the most documents of one site that count as support for one fact"
    add("--max-per-site", type=positive_int, metavar="N", help=text)


def _add_reader(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the reader", "The model that judges names and statements.").add_argument
    text = "the most names that it reads; it also sets how many statements (default: %(default)s)"
    add("--max-reads", type=positive_int, metavar="N", help=text)
    text = "an OpenAI-compatible server to read in place of the local model; your text is sent to it"
    add("--reader", metavar="URL", help=text)
    add("--reader-model", metavar="NAME", help="which of that server's models, if it has several")


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--features", choices=FEATURES, help="how hit counts become evidence (default: %(default)s)")
    for flag, text in {
        "--proposed": "the paper's n: extractions that seeds are chosen from",
        "--seeds": "the paper's m: seeds for each predicate",
        "--discriminators": "the paper's k: discriminators kept",
        "--bootstrap-rounds": "how often seeds and discriminators are chosen in turn",
    }.items():
        add(flag, type=positive_int, metavar="N", help=f"{text} (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    from knowitall.jobs.discover import discover
    from knowitall.results.summary import print_summary
    from knowitall.terminal import progress_display

    discover(
        args.focus,
        out=args.out,
        classes=args.classes,
        corpus=args.corpus,
        index=args.index,
        rules=args.rules,
        settings=DiscoverSettings(**{f.name: getattr(args, f.name) for f in fields(DiscoverSettings)}),
        engines=engine_settings(args),
        read=options.read_options(args),
        runner=options.runner_settings(args),
        spacy_model=args.spacy_model,
        models=args.models,
        progress=progress_display(args.quiet),
    )
    print_summary(args.out)
