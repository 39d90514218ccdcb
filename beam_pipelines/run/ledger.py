"""Which files a step has read, and what was in them. `add` and resuming go by that."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from schemas.corpus import CorpusFile, ReadOptions
from transforms.corpus.digests import file_digest
from transforms.storage import files
from transforms.storage.dataset import read_records, write_records

_FILES, _DIGESTS = "files-1.avro", "digests"
_THREADS = 16


@dataclass(frozen=True, slots=True)
class HeldFile:
    file: CorpusFile
    read: ReadOptions
    arrival: int = 1
    """The generation that first had it."""
    digest: str = ""


@dataclass(frozen=True)
class Ledger:
    """It lies beside its step, and outlasts it. Steps of release 0.1.0 have none."""

    run_path: str
    step: str

    @property
    def _folder(self) -> str:
        return files.join(self.run_path, "state", "ledgers", self.step)

    @property
    def digests_folder(self) -> str:
        """Where workers put the digests of the files that they read."""
        return files.join(self._folder, _DIGESTS)

    def exists(self) -> bool:
        return files.exists(files.join(self._folder, _FILES))

    def begin(self, held: Iterable[HeldFile]) -> None:
        files.delete_folder(self._folder)
        write_records(files.join(self._folder, _FILES), HeldFile, held)

    def read(self) -> list[HeldFile]:
        digests: dict[str, str] = {}
        for name in files.list_files(self.digests_folder):
            if not name.startswith("."):
                digests |= files.read_json(files.join(self.digests_folder, name))
        return [
            replace(held, digest=digests.get(held.file.origin, held.digest))
            for held in read_records(files.join(self._folder, _FILES), HeldFile)
        ]


def changed_among(pairs: Iterable[tuple[HeldFile, CorpusFile]]) -> set[str]:
    """The origins of the files that are not as they were. Only those that may just be touched are opened."""
    changed, touched = set(), list[tuple[HeldFile, CorpusFile]]()
    for held, now in pairs:
        before = held.file
        if (before.size, before.skipped) != (now.size, now.skipped):
            changed.add(now.origin)
        elif before.modified != now.modified and held.digest:
            touched.append((held, now))
        elif before.modified != now.modified:
            changed.add(now.origin)
    with ThreadPoolExecutor(_THREADS) as pool:
        digests: Sequence[str] = list(pool.map(file_digest, [now for _, now in touched]))
    return changed | {
        now.origin for (held, now), digest in zip(touched, digests, strict=True) if digest != held.digest
    }
