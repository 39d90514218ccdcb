import argparse
import shlex

from knowitall import options


def register(subparsers: options.Subparsers) -> None:
    summary = "Write an ontology to edit, from a list of fields, a JSON Schema, or an OWL or RDFS class."
    parser = options.add_command(subparsers, "draft", summary, run)
    text = "fields such as title,author,price:price; or a file: .json, .yaml, .ttl, .owl, .rdf, .jsonld, .csv"
    parser.add_argument("source", metavar="SOURCE", help=text)
    text = "the class or definition to take from the file; else what to call a record"
    parser.add_argument("--class", dest="class_name", metavar="NAME", help=text)
    parser.add_argument("--out", metavar="ONTOLOGY.yaml", help="the file to write (default: print it)")


def run(args: argparse.Namespace) -> None:
    from knowitall.drafting.sources import draft

    text = draft(args.source, out=args.out, class_name=args.class_name)
    if args.out:
        print(f"Wrote {args.out}. Next: knowitall extract {shlex.quote(args.out)} --corpus ... --out RUN")
    else:
        print(text, end="")
