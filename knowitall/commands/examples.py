import argparse
from pathlib import Path

from knowitall.options import Subparsers, add_command
from schemas.errors import InputError

_INSTALLED = Path(__file__).parents[2]


def register(subparsers: Subparsers) -> None:
    summary = "Copy out the sample documents and ontologies that the manual uses."
    parser = add_command(subparsers, "examples", summary, run)
    parser.add_argument("--out", default="examples", metavar="FOLDER", help="(default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    from knowitall.results.formats import new_file

    # A wheel has them under a name that no other package takes.
    source = next(filter(Path.is_dir, (_INSTALLED / "knowitall_examples", _INSTALLED / "examples")), None)
    if source is None:
        raise InputError("this installation has no examples. They are in the source, under examples/.")
    out = Path(args.out).expanduser()
    for path in sorted(source.rglob("*")):
        target = out / path.relative_to(source)
        if path.is_dir() or "__pycache__" in path.parts:
            continue
        if not target.exists():
            with new_file(target) as partial:
                partial.write_bytes(path.read_bytes())
        elif not target.is_file() or target.read_bytes() != path.read_bytes():
            print(f"Kept your own {target}")
    print(f"The examples are in {out}")
