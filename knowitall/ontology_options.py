"""Flags of the commands that take an ontology."""

import argparse

from knowitall import options


def add_ontology_options(parser: argparse.ArgumentParser, *, trained: bool) -> None:
    parser.add_argument(
        "ontology", nargs="?", metavar="ONTOLOGY.yaml", help="what a record is, and how to know one"
    )
    text = "in place of an ontology: what a record has, as in title,author,price:price"
    parser.add_argument("--fields", metavar="NAME[:TYPE],...", help=text)
    text = "what a record of these fields is, such as Book"
    parser.add_argument("--class", dest="class_name", metavar="NAME", help=text)
    if trained:
        parser.add_argument("--model", metavar="MODEL", help="a folder that 'knowitall train' wrote")
        text = "learn nothing from the formatting of a page or a site"
        parser.add_argument("--no-induction", dest="induce", action="store_false", help=text)
    add_functions_option(parser)
    options.add_model_option(parser)
    options.add_models_option(parser)
    options.add_corpus_options(parser)


def add_functions_option(parser: argparse.ArgumentParser) -> None:
    text = "run this Python file, and let the ontology's expressions call its functions"
    parser.add_argument("--functions", metavar="FILE.py", help=text)
