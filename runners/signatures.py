"""Beam inspects every method of every DoFn, over and over, which is much of a small run's time.

It has no option for this, so its function is replaced. tests/runners/test_patches.py checks the need.
"""

from collections.abc import Callable
from functools import cache

import apache_beam as beam
from apache_beam.transforms import core

_Signature = tuple[list[str], list[object]]


@cache
def remember_signatures() -> None:
    """Only for the methods that all DoFns inherit, which are most of them, and never change."""
    inspect: Callable[[object], _Signature] = core.get_function_args_defaults
    inherited = {
        function
        for kind in (*beam.DoFn.__mro__, core.CallableWrapperDoFn)
        for function in vars(kind).values()
        if callable(function)
    }
    known: dict[object, _Signature] = {}

    def arguments_of(method: object) -> _Signature:
        function = getattr(method, "__func__", None)
        if function not in inherited:
            return inspect(method)
        if function not in known:
            known[function] = inspect(method)
        names, defaults = known[function]
        return list(names), list(defaults)

    core.get_function_args_defaults = arguments_of
