"""Keeping Beam's interactive mode out of the product's pipelines."""

from collections.abc import Iterator
from contextlib import contextmanager

from apache_beam import pipeline


@contextmanager
def outside_interactive_beam() -> Iterator[None]:
    """In IPython, Beam puts the cell's number into the labels of a user's pipelines, which ours are not.

    To find that out it imports its DataFrame API, which fails under pandas 3.
    """
    before = pipeline.alter_label_if_ipython
    pipeline.alter_label_if_ipython = lambda transform, inputs: None
    try:
        yield
    finally:
        pipeline.alter_label_if_ipython = before
