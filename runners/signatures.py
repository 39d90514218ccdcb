"""Beam inspects every method of every DoFn, over and over, which is much of a small run's time.

It has no option for this, so its functions are replaced. tests/runners/test_patches.py checks the need.
"""

from collections.abc import Callable
from functools import cache
from types import MethodType
from weakref import WeakKeyDictionary

import apache_beam as beam
from apache_beam.transforms import core, userstate

_Signature = tuple[list[str], list[object]]


@cache
def remember_signatures() -> None:
    _remember_inherited_methods()
    _remember_stateless_classes()


def _remember_stateless_classes() -> None:
    """A DoFn's state and timers are declared in its methods, which are its class's unless it holds others."""
    find: Callable[[object], tuple[set[object], set[object]]] = userstate.get_dofn_specs
    is_stateless: WeakKeyDictionary[type, bool] = WeakKeyDictionary()

    def specs_of(dofn: object) -> tuple[set[object], set[object]]:
        kind = type(dofn)
        if any(isinstance(value, MethodType) for value in vars(dofn).values()):
            return find(dofn)
        if kind not in is_stateless:
            is_stateless[kind] = not any(find(dofn))
        return (set(), set()) if is_stateless[kind] else find(dofn)

    userstate.get_dofn_specs = specs_of


def _remember_inherited_methods() -> None:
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
