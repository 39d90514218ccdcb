"""Packing the installed code as a wheel, so that workers run what the driver runs.

Beam stages the wheel with each pipeline, and its containers install it as they start.
"""

import base64
import hashlib
import importlib.resources
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_PACKAGES = ("knowitall", "beam_pipelines", "runners", "transforms", "schemas")
# The other extras serve the driver alone, but for gcp, which is in Beam's images, and s3.
_WORKERS_EXTRAS = ("", "office")
_WHEEL = "Wheel-Version: 1.0\nGenerator: knowitall\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(folder: Path, *, pinned: bool) -> Path:
    """`pinned` asks for the driver's version of each dependency; an image of one's own has chosen them."""
    version = metadata.version("knowitall")
    info = f"knowitall-{version}.dist-info"
    fields = ["Metadata-Version: 2.1", "Name: knowitall", f"Version: {version}"]
    fields += [f"Requires-Dist: {requirement}" for requirement in _requirements(pinned)]
    contents = dict(_source_files())
    contents[f"{info}/METADATA"] = "\n".join([*fields, ""]).encode()
    contents[f"{info}/WHEEL"] = _WHEEL.encode()
    # Installing the wheel replaces the image's copy, whose commands must survive that.
    entry_points = metadata.distribution("knowitall").read_text("entry_points.txt")
    contents[f"{info}/entry_points.txt"] = (entry_points or "").encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = folder / f"knowitall-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in contents.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return path


def _source_files() -> Iterator[tuple[str, bytes]]:
    root = Path(str(importlib.resources.files("runners"))).parent
    for package in _PACKAGES:
        for path in sorted((root / package).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(root).as_posix(), path.read_bytes()


def _requirements(pinned: bool) -> Iterator[str]:
    for requirement in map(Requirement, metadata.requires("knowitall") or ()):
        marker = requirement.marker
        if marker and not any(marker.evaluate({"extra": extra}) for extra in _WORKERS_EXTRAS):
            continue
        try:
            installed = metadata.version(requirement.name)
        except metadata.PackageNotFoundError:  # An extra that the driver lacks too.
            continue
        extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        yield requirement.name + extras + (f"=={installed}" if pinned else str(requirement.specifier))
    if pinned:  # The s3 extra is one of Beam's, so only this tells whether the driver has it.
        with suppress(metadata.PackageNotFoundError):
            yield f"boto3=={metadata.version('boto3')}"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
