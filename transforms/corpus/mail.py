"""The readers of email: single messages and mbox files. Attachments are documents of their own."""

import email.policy
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage, MIMEPart
from itertools import groupby
from typing import IO

from schemas.corpus import Page, ReadOptions, Reject
from transforms.corpus.office import DOCX, PPTX
from transforms.corpus.payloads import STAGE, page_from_payload, too_large
from transforms.corpus.readers import FileSlice

# Base64 and attachments make a message larger than any one document in it.
_MESSAGE_OVERHEAD = 4
_SEPARATOR = re.compile(rb"From \S+ .*\d\d:\d\d.*\r?\n")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_OFFICE_TYPES = {".docx": DOCX, ".pptx": PPTX}
_QUOTE_MARKS = re.compile(r"(?:> ?)*")


def read_message(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    return _read(stream.read(_MESSAGE_OVERHEAD * options.max_document_bytes + 1), piece.url, options)


def read_mailbox(stream: IO[bytes], piece: FileSlice, options: ReadOptions) -> Iterator[Page | Reject]:
    # The standard library's reader needs a local, uncompressed file.
    limit, number, message = _MESSAGE_OVERHEAD * options.max_document_bytes, 0, bytearray()
    while True:
        line = stream.readline(2**16)
        if line and not _SEPARATOR.fullmatch(line):
            message += line if len(message) <= limit else b""
            continue
        if message.strip():
            number += 1
            if piece.takes(number):
                data = bytes(message) if len(message) > limit else _ESCAPED_FROM.sub(rb"\1", message)
                yield from _read(data, f"{piece.url}#message={number}", options)
        if not line:
            return
        message.clear()


def _read(data: bytes, url: str, options: ReadOptions) -> Iterator[Page | Reject]:
    if len(data) > _MESSAGE_OVERHEAD * options.max_document_bytes:
        yield too_large(url, options)
        return
    try:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        )
        yield from _pages(message, url, options)
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        # The parser is lenient, but some malformed headers still trip it.
        yield Reject(url, STAGE, "unreadable message", repr(error)[:200])


def _pages(message: EmailMessage, url: str, options: ReadOptions) -> Iterator[Page | Reject]:
    body = message.get_body(("html", "plain"))
    if body is not None:
        page = _page(body, url, body.get_content_type(), options)
        if isinstance(page, Page):
            page = replace(page, title=str(message["Subject"] or ""), text=_unquoted(page.text))
        yield page
    attachments = [part for part in _leaves(message) if part is not body]
    for number, part in enumerate(attachments, 1):
        part_url = f"{url}{'&' if '#' in url else '#'}attachment={number}"
        kind, name = part.get_content_type(), part.get_filename() or ""
        if kind == "message/rfc822":
            yield from _pages(part.get_content(), part_url, options)
            continue
        if kind == "application/octet-stream":
            kind = _OFFICE_TYPES.get(name.lower()[-5:]) or mimetypes.guess_type(name)[0] or kind
        page = _page(part, part_url, kind, options)
        yield replace(page, title=page.title or name) if isinstance(page, Page) else page
    if body is None and not attachments:
        yield Reject(url, STAGE, "unreadable message", "its parts cannot be told apart")


def _leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    """Of alternatives, only the one that would be shown."""
    if part.get_content_type() == "multipart/alternative":
        if (shown := part.get_body(("html", "plain"))) is not None:
            yield shown
    elif part.get_content_maintype() == "multipart":
        for inner in part.iter_parts():
            yield from _leaves(inner)
    else:
        yield part


def _page(part: MIMEPart, url: str, kind: str, options: ReadOptions) -> Page | Reject:
    charset = part.get_content_charset()
    content_type = f"{kind}; charset={charset}" if charset and charset != "us-ascii" else kind
    payload = part.get_payload(decode=True)
    return page_from_payload(url, payload if isinstance(payload, bytes) else b"", content_type, options)


def _unquoted(text: str) -> str:
    """Quoted lines lose their marks, so that they can be unwrapped, and stand apart from the reply."""
    lines = [(marks[0], line) for line in text.splitlines() if (marks := _QUOTE_MARKS.match(line))]
    runs = groupby(lines, key=lambda marked: marked[0].count(">"))
    return "\n\n".join("\n".join(line[len(marks) :] for marks, line in run) for _, run in runs)
