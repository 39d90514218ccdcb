import argparse

from knowitall.options import Subparsers, add_command


def register(subparsers: Subparsers) -> None:
    summary = (
        "Fetch discover's pretrained models ahead of time, or into a folder for a machine with no network."
    )
    parser = add_command(subparsers, "models", summary, run)
    parser.add_argument("--out", metavar="FOLDER", help="where to put them (default: the user's cache)")


def run(args: argparse.Namespace) -> None:
    from pathlib import Path

    from knowitall.terminal import progress_display
    from transforms.models.hub import find_models

    models = find_models(args.out, True, progress_display(quiet=False).note)
    print(f"The models are in {Path(models.filler).parent}")
