"""The page's markup, with its scripts and styles inside it."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files

import jinja2

from knowitall.results.text import counted
from schemas.codec import Row
from schemas.facts import DOUBTFUL, SURE

# They share one scope. The first has what the others use as they load, and the last starts the page.
_FIRST_SCRIPT, _LAST_SCRIPT = "dom.js", "main.js"
_STYLES = ("base.css", "list.css", "pane.css", "sections.css", "phone.css")
# Only the report's own script and style apply, and nothing may be fetched.
_POLICY = "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:"
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


@cache
def report_template() -> jinja2.Template:
    assets = files(__package__) / "assets"
    names = sorted(
        (script.name for script in (assets / "scripts").iterdir() if script.name.endswith(".js")),
        key=lambda name: (name != _FIRST_SCRIPT, name == _LAST_SCRIPT, name),
    )
    script = "\n".join(['"use strict";', *((assets / "scripts" / name).read_text("utf-8") for name in names)])
    style = "\n".join((assets / "styles" / name).read_text("utf-8") for name in _STYLES)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets/templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=_in_order,
    )
    environment.filters.update(number="{:,}".format, counted=counted)
    constants: Row = {"sure_from": SURE, "doubtful_under": DOUBTFUL, "script": script, "style": style}
    policy = _POLICY.format(_digest(script), _digest(style))
    environment.globals.update(constants, policy=policy)
    return environment.get_template("report.html")


def _in_order(value: object) -> object:
    """Text without the controls that would reorder its neighbours. Markup, a subclass of str, is our own."""
    return _DIRECTION_CONTROLS.sub("", value) if type(value) is str else value


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
