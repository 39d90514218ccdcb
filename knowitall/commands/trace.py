import argparse

from knowitall import options
from knowitall.ontology_options import add_ontology_options


def register(subparsers: options.Subparsers) -> None:
    parser = options.add_command(
        subparsers, "trace", "Show why a span of one page was or was not taken.", run
    )
    text = "the page's URL, or a part that no other has; not needed for a corpus of one page"
    parser.add_argument("--url", default="", help=text)
    parser.add_argument("--text", help="explain this text (default: list the page's best candidates)")
    parser.add_argument("--attribute", metavar="NAME", help="only this attribute")
    text = "the most candidates, or places with the text, to show (default: %(default)s)"
    parser.add_argument("--limit", type=options.positive_int, default=20, metavar="N", help=text)
    add_ontology_options(parser, trained=True)


def run(args: argparse.Namespace) -> None:
    from knowitall import tracing
    from knowitall.jobs.ontology_files import choose_ontology

    checked = choose_ontology(args.ontology, args.fields, args.class_name, args.model, args.functions)
    extractor = tracing.prepare(checked, args.model, args.spacy_model, args.models)
    reading = tracing.read_one(
        extractor, args.corpus, options.read_options(args), args.url, induce=args.induce
    )
    tracing.print_trace(reading, args.text, args.attribute, args.limit)
