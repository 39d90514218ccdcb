"""Which pretrained models are used, and fetching and converting each once."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import platformdirs
from filelock import FileLock

from schemas.errors import InputError, RunError

FOLDER_VARIABLE = "KNOWITALL_MODELS"

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_SEPARATE_BYTES = 100_000


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    megabytes: int
    format: int = 1
    """Of the folder that it is converted to."""

    @property
    def folder(self) -> str:
        return f"{self.repository.partition('/')[2]}-{self.revision[:8]}-v{self.format}"


EMBEDDER = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91
)
FILLER = Checkpoint("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 499, format=3)
CHECKER = Checkpoint("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", 292)


@dataclass(frozen=True)
class Models:
    """Folders that workers can read. One that the run does not need is empty."""

    tagger: str = ""
    embedder: str = ""
    filler: str = ""
    checker: str = ""


def find_models(
    folder: str | os.PathLike[str] | None, relations: bool, note: Callable[[str], None]
) -> Models:
    """Those that `folder` lacks are fetched into it. With none, it is the user's cache."""
    return Models("", *_found((EMBEDDER, FILLER, *[CHECKER] * relations), folder, note))


def find_embedder(folder: str | os.PathLike[str] | None, note: Callable[[str], None]) -> str:
    """As `find_models`, for a job that needs no other."""
    return _found([EMBEDDER], folder, note)[0]


def _found(
    checkpoints: Sequence[Checkpoint], folder: str | os.PathLike[str] | None, note: Callable[[str], None]
) -> list[str]:
    named = folder or os.environ.get(FOLDER_VARIABLE)
    home = Path(named).expanduser().absolute() if named else platformdirs.user_cache_path("knowitall")
    for checkpoint in checkpoints:
        if not (home / checkpoint.folder).exists():
            try:
                home.mkdir(parents=True, exist_ok=True)
                with FileLock(home / f".{checkpoint.folder}.lock"):
                    if not (home / checkpoint.folder).exists():
                        note(f"Fetching {checkpoint.repository} ({checkpoint.megabytes} MB) into {home}.")
                        _prepare(checkpoint, home)
            except OSError as error:
                raise InputError(f"{home}: the models cannot be written here ({error.strerror}).") from error
    return [str(home / checkpoint.folder) for checkpoint in checkpoints]


def _prepare(checkpoint: Checkpoint, home: Path) -> None:
    import onnx
    from safetensors.numpy import load_file

    from transforms.models import graph
    from transforms.models.word_lists import write_word_lists

    config, tokenizer, weights = _download(checkpoint)
    stated = json.loads(config.read_bytes())
    architecture = graph.Architecture(*(stated[field.name] for field in fields(graph.Architecture)))
    arrays = {re.sub(r"^(roberta|deberta)\.", "", name): array for name, array in load_file(weights).items()}
    build = {EMBEDDER: graph.embedder_graph, FILLER: graph.filler_graph, CHECKER: graph.checker_graph}
    with tempfile.TemporaryDirectory(dir=home, prefix=".") as scratch:
        (made := Path(scratch, checkpoint.folder)).mkdir()
        # The runtime maps a separate file of weights into memory, where it would copy the graph's own twice.
        onnx.save_model(
            onnx.load_model_from_string(build[checkpoint](architecture, arrays)),
            made / "model.onnx",
            save_as_external_data=True,
            size_threshold=_SEPARATE_BYTES,
        )
        for file in made.iterdir():  # onnx would keep the weights from other users.
            shutil.copymode(made / "model.onnx", file)
        shutil.copyfile(tokenizer, made / tokenizer.name)
        if checkpoint == FILLER:
            write_word_lists(made, str(home / EMBEDDER.folder))
        made.rename(home / checkpoint.folder)


def _download(checkpoint: Checkpoint) -> list[Path]:
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(checkpoint.repository, n, revision=checkpoint.revision)) for n in _FILES]
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise RunError(
            f"The model {checkpoint.repository} could not be fetched from the Hugging Face hub: "
            f"{str(error).partition(chr(10))[0]}\nTry again; or run 'knowitall models --out FOLDER' on a "
            "machine that reaches the hub, and name a copy of that folder with --models."
        ) from error
