"""Which outside engines a run asks, as the user names them."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from schemas.errors import InputError
from schemas.fetch import FetchSettings

MAX_SPEC_CHARACTERS = 2000
# These say how to ask, not what is asked, so a run may be resumed with other values.
DELIVERY_OPTIONS = ("key", "user", "rate", "timeout", "retries", "ca")

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]*")
_SECRET_REFERENCE = re.compile(r"(env|file|gcp):.+")
# A comma starts an option only before "word=", so that an address may list several indexes.
_OPTION_START = re.compile(r"\s*,\s*(?=[A-Za-z_-]+\s*=)")


@dataclass(frozen=True)
class EngineSpec:
    """`NAME[=TARGET][,OPTION=VALUE...]`. It never holds a secret, so it may be stored and shown."""

    name: str
    target: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.name}={self.target}" if self.target else self.name

    @property
    def identity(self) -> str:
        """The spec with only what decides the answers."""
        kept = (
            f"{key}={value}" for key, value in sorted(self.options.items()) if key not in DELIVERY_OPTIONS
        )
        return ",".join((self.label, *kept))

    def error(self, message: str) -> InputError:
        """A target that is not an address is left out, since it may be a key in the wrong place."""
        return InputError(f"engine {self.label if '://' in self.target else self.name}: {message}")


def parse_spec(text: str) -> EngineSpec:
    """No message repeats a value, since a wrong one may be a secret."""
    if len(text) > MAX_SPEC_CHARACTERS:
        raise InputError(f"an engine is described in at most {MAX_SPEC_CHARACTERS:,} characters.")
    head, *rest = _OPTION_START.split(text.strip().rstrip(","))
    name, _, target = (part.strip() for part in head.partition("="))
    name = name.lower()
    if not _NAME.fullmatch(name):
        raise InputError(
            "an engine is written NAME[=ADDRESS][,OPTION=VALUE...], "
            "such as wikipedia or opensearch=http://localhost:9200/documents."
        )
    options: dict[str, str] = {}
    for item in rest:
        key, _, value = (part.strip() for part in item.partition("="))
        if key.lower() in options:
            raise InputError(f"engine {name}: the option '{key}' is given twice. Keep one.")
        options[key.lower()] = value
    if "key" in options and not _SECRET_REFERENCE.fullmatch(options["key"]):
        raise InputError(
            f"engine {name}: key= says where the key is, and must not be the key itself. "
            "Write key=env:VARIABLE, key=file:PATH or key=gcp:SECRET_VERSION."
        )
    for address in (target, *(value for key, value in options.items() if key not in DELIVERY_OPTIONS)):
        _require_no_secret(name, address)
    return EngineSpec(name, target.rstrip("/"), options)


def _require_no_secret(name: str, address: str) -> None:
    if "@" in address or ("://" in address and "?" in address):
        raise InputError(
            f"engine {name}: an address is stored with the run, so it may hold no password and no '?' part. "
            "Give those as options, such as user=NAME,key=env:VARIABLE."
        )
    try:
        _ = urlsplit(address).port
    except ValueError as error:
        raise InputError(f"engine {name}: the address has a wrong host or port.") from error


@dataclass(frozen=True)
class EngineSettings:
    engines: tuple[str, ...] = ()
    """Specs of the engines that find pages."""
    counter: str | None = None
    """The spec of the engine that counts phrases. By default, the first of `engines` that can."""
    fetch: FetchSettings = field(default_factory=FetchSettings)
    """The contact, the cache folder and offline mode, which engines share with the fetcher."""

    def identity(self) -> dict[str, object]:
        """What must match for a run to be resumed."""
        return {
            "engines": [parse_spec(text).identity for text in self.engines],
            "counter": parse_spec(self.counter).identity if self.counter else None,
        }
