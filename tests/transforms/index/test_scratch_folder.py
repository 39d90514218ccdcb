import tempfile
import time

from schemas.corpus import Document
from transforms.index.phrases import write_index
from transforms.index.store import shards_in
from transforms.storage import files

# Tantivy looks for a new commit twice a second.
LOOK_SECONDS = 0.5


def test_no_thread_writes_to_the_scratch_folder_once_the_index_is_built(tmp_path, monkeypatch):
    """On a busy machine such a thread sees the commit late, and its lock file stops the folder's removal."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    locked = []

    def create_after_a_late_look(path, create=files.create_unguarded):
        if not locked:
            (scratch,) = tmp_path.glob("knowitall-*")
            (scratch / ".tantivy-meta.lock").unlink(missing_ok=True)
            with (scratch / "meta.json").open("a") as commit:
                commit.write("\n")
            time.sleep(3 * LOOK_SECONDS)
            locked.append((scratch / ".tantivy-meta.lock").exists())
        return create(path)

    monkeypatch.setattr(files, "create_unguarded", create_after_a_late_look)
    (shard,) = shards_in(str(tmp_path / "index"), 1)
    with write_index(shard) as add:
        add(Document("00000000000000aa", "", "", "", "Cities such as Lyon."))
    assert locked == [False]
