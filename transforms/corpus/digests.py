"""Whether a file whose time has changed still has the same content."""

import xxhash
from apache_beam.io.filesystems import FileSystems

from schemas.corpus import CorpusFile
from transforms.corpus.common_crawl import is_download
from transforms.corpus.formats import DAMAGE
from transforms.corpus.listing import is_read
from transforms.storage import files
from transforms.storage.object_stores import store_for


def file_digest(file: CorpusFile) -> str:
    """Empty if it cannot be told. An object store has one already, which saves a download."""
    if not is_read(file) or is_download(file.path):
        return "not read"
    try:
        if not files.is_local(file.path):
            return str((store_for(file.path) or FileSystems).checksum(file.path))
        digest = xxhash.xxh3_128()
        with open(file.path, "rb", buffering=0) as stream:
            while block := stream.read(2**16):
                digest.update(block)
        return digest.hexdigest()
    except DAMAGE:
        return ""
