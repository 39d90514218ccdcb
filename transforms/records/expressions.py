"""Axioms and transforms: Python's syntax for expressions, evaluated in a sandbox."""

import ast
import inspect
import operator
import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from rapidfuzz import fuzz
from simpleeval import DEFAULT_OPERATORS, InvalidExpression, SimpleEval

from schemas.identity import name_key
from schemas.ontology import OntologyError
from schemas.user_files import did_you_mean
from transforms.records.regexes import compile_regex
from transforms.records.values import squeezed

MAX_CHARACTERS = 1_000
_MAX_TEXT = 10_000
_FAILED = object()

Functions = Mapping[str, Callable[..., object]]

# No attributes, subscripts, loops, powers or shifts: nothing that reaches an object or runs long.
_ALLOWED = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp, ast.Compare, ast.BoolOp),
    *(ast.BinOp, ast.UnaryOp, ast.And, ast.Or, ast.Not, ast.USub, ast.Add, ast.Sub, ast.Mult, ast.Div),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)
_OPERATORS = {**DEFAULT_OPERATORS, ast.Mult: lambda a, b: operator.mul(float(a), float(b))}
_regex = lru_cache(maxsize=1_000)(compile_regex)


def _overlap(part: str, whole: str) -> float:
    words, known = name_key(part).split(), set(name_key(whole).split())
    return sum(word in known for word in words) / max(len(words), 1)


def _name_matches_email(name: str, email: str) -> bool:
    words, user = name_key(name).split(), re.sub(r"[\W\d_]", "", email.partition("@")[0].casefold())
    initials = "".join(word[0] for word in words)
    return any(len(word) > 2 and word[:5] in user for word in words) or (
        len(user) > 1 and user[0] + user[-1] in (initials[:1] + initials[-1:], initials[:2])
    )


def _replace(text: str, old: str, new: str) -> str:
    return text.replace(old, new[:100], 100)[:_MAX_TEXT]


def _find(regex: str, text: str) -> str:
    match = _regex(regex).search(text)
    return (match[min(match.re.groups, 1)] or "") if match else ""


FUNCTIONS: Functions = {
    "abs": abs,
    "min": min,
    "max": max,
    "len": len,
    "lower": str.lower,
    "upper": str.upper,
    "replace": _replace,
    "find": _find,
    "words": lambda text: len(text.split()),
    "last_word": lambda text: name_key(text).rpartition(" ")[2],
    "contains": lambda whole, part: bool(squeezed(part)) and squeezed(part) in squeezed(whole),
    "overlap": _overlap,
    "similarity": lambda a, b: fuzz.token_set_ratio(name_key(a), name_key(b)) / 100,
    "name_matches_email": _name_matches_email,
}


class Expression:
    def __init__(self, source: str, names: Collection[str], extra: Functions) -> None:
        functions = {**FUNCTIONS, **extra}
        self._source, self._tree = source, _parse(source.strip())
        calls = [node for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        for call in calls:
            name = getattr(call.func, "id", "")
            if name not in functions:
                raise OntologyError(
                    f"there is no function '{name}'. {did_you_mean(name, functions)} "
                    "Functions of your own need --functions."
                )
            if name == "find" and name not in extra:
                regex = call.args[0] if call.args else None
                if not (isinstance(regex, ast.Constant) and isinstance(regex.value, str)):
                    raise OntologyError("find takes a regular expression in quotes, then the text.")
                _regex(regex.value)
            _check_arguments(name, functions[name], len(call.args))
        called = {call.func for call in calls}
        self.names = {n.id for n in ast.walk(self._tree) if isinstance(n, ast.Name) and n not in called}
        for name in sorted(self.names - set(names)):
            raise OntologyError(f"'{name}' means nothing here. {did_you_mean(name, names)}")
        self._evaluator = SimpleEval(_OPERATORS, functions)
        self._order = sorted(self.names)
        self._cached = lru_cache(maxsize=10_000)(self._evaluate)
        self.failures = 0
        """How often it could not be evaluated, as when it compares a text with a number."""

    def __call__(self, values: Mapping[str, object]) -> object:
        """Its result, or None if it has none for these values."""
        result = self._cached(*[values[name] for name in self._order])
        if result is _FAILED:
            self.failures += 1
            return None
        return result

    def _evaluate(self, *values: object) -> object:
        self._evaluator.names = dict(zip(self._order, values, strict=True))
        try:
            return self._evaluator.eval(self._source, self._tree.body)
        except (InvalidExpression, ArithmeticError, LookupError, TypeError, ValueError, AttributeError):
            return _FAILED


def _check_arguments(name: str, function: Callable[..., object], count: int) -> None:
    try:
        signature = inspect.signature(function)
    except ValueError:  # min and max have none.
        return
    try:
        signature.bind(*range(count))
    except TypeError as error:
        raise OntologyError(f"{name} takes {len(signature.parameters)} arguments, not {count}.") from error


def _parse(source: str) -> ast.Expression:
    if len(source) > MAX_CHARACTERS:
        raise OntologyError(f"the expression is longer than {MAX_CHARACTERS:,} characters. Split it up.")
    try:
        tree = ast.parse(source.replace("\n", " "), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise OntologyError("this is not an expression. Write one such as: number > 0.") from error
    nodes = list(ast.walk(tree))
    if len(nodes) > 250 or not all(isinstance(node, _ALLOWED) for node in nodes):
        raise OntologyError(
            "an expression may have up to 250 parts, and only names, texts, numbers, function calls, "
            "comparisons, + - * /, and, or, not, in, and if-else."
        )
    return tree


def load_functions(source: str) -> Functions:
    """The public functions of a Python file that the user named on the command line."""
    namespace: dict[str, object] = {"__name__": "ontology_functions"}
    exec(compile(source, "--functions", "exec"), namespace)
    return {name: value for name, value in namespace.items() if callable(value) and name[0] != "_"}
