"""Receives an upload straight into its file.

FastAPI's own form handling would take in the whole body, into another temporary file, before the
route could refuse it.
"""

import asyncio
import os
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from vidtext.formats.escaping import printable
from vidtext.service.limits import MB

_MOST_FIELD_BYTES = 8 * MB  # All fields but the file, together. 100,000 terms take about 2 MB.
_MOST_FIELDS = 64
_SPARE_DISK = 200 * MB  # The library may be on the same disk.
_LONGEST_SILENCE, _LONGEST_UPLOAD = 30.0, 3600.0


@dataclass
class Form:
    filename: str = "upload"
    # The values of each other field, each with the name of the file that it came from, if any.
    fields: dict[str, list[tuple[str, bytearray]]] = field(
        default_factory=lambda: defaultdict(list)
    )


async def receive(request: Request, path: Path, limit: float, durable: bool) -> Form:
    """Write the `file` field of a form, or else the whole body, to `path`. limit: in megabytes."""
    kind, settings = parse_options_header(request.headers.get("content-type"))
    is_form = kind.lower() == b"multipart/form-data"
    too_large = HTTPException(413, f"the upload is over the limit of {limit:g} MB")
    declared = int(request.headers.get("content-length", 0))
    if declared > limit * MB:
        raise too_large
    if shutil.disk_usage(path.parent).free < declared + _SPARE_DISK:
        raise HTTPException(507, "the service's disk is too full for this upload")
    size, chunks = 0, request.stream()
    try:
        with open(path, "xb") as file:
            parts = _Parts(file, settings.get(b"boundary")) if is_form else None
            async with asyncio.timeout(_LONGEST_UPLOAD):
                while chunk := await asyncio.wait_for(anext(chunks, b""), _LONGEST_SILENCE):
                    if (size := size + len(chunk)) > limit * MB:
                        raise too_large
                    await asyncio.to_thread(parts.parser.write if parts else file.write, chunk)
            if durable:
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
    except TimeoutError:
        raise HTTPException(408, "the upload stalled, or took over an hour") from None
    except FormParserError as error:
        raise HTTPException(400, f"the form is malformed: {error}") from None
    except OSError as error:
        raise HTTPException(507, f"the upload cannot be stored: {error.strerror}") from None
    return parts.finished() if parts else Form()


class _Parts:
    """Sends the `file` field to a file, and keeps the others."""

    def __init__(self, file: IO[bytes], boundary: bytes | None) -> None:
        if not boundary:
            raise FormParserError("its Content-Type names no boundary")
        self._file, self._form = file, Form()
        self._header, self._disposition = [b"", b""], b""
        self._value: bytearray | None = None
        self._has_file, self._is_whole, self._field_bytes = False, False, 0
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda *piece: self._add_to_header(0, *piece),
                "on_header_value": lambda *piece: self._add_to_header(1, *piece),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_value,
                "on_part_data": self._add_to_value,
                "on_end": self._end,
            },
        )

    def finished(self) -> Form:
        if not self._is_whole:
            raise HTTPException(400, "the form is cut off")
        if not self._has_file:
            raise HTTPException(422, "the form has no field named file")
        return self._form

    def _add_to_header(self, side: int, data: bytes, start: int, end: int) -> None:
        self._header[side] += data[start:end]

    def _end_header(self) -> None:
        if self._header[0].lower() == b"content-disposition":
            self._disposition = self._header[1]
        self._header = [b"", b""]

    def _begin_value(self) -> None:
        settings, self._disposition = parse_options_header(self._disposition)[1], b""
        name, filename = (_last_part(settings.get(key, b"")) for key in (b"name", b"filename"))
        if name != "file":
            self._value = bytearray()
            self._form.fields[name].append((filename, self._value))
            if sum(map(len, self._form.fields.values())) > _MOST_FIELDS:
                raise HTTPException(413, f"the form has over {_MOST_FIELDS} fields")
        elif self._has_file:
            raise HTTPException(422, "send one file to a request")
        elif b"filename" not in settings:
            raise HTTPException(422, "file must be an upload, not a name: curl -F file=@clip.mp4")
        else:
            self._has_file, self._value = True, None
            self._form.filename = filename or self._form.filename

    def _add_to_value(self, data: bytes, start: int, end: int) -> None:
        if self._value is None:
            self._file.write(data[start:end])
            return
        self._value += data[start:end]
        self._field_bytes += end - start
        if self._field_bytes > _MOST_FIELD_BYTES:
            raise HTTPException(413, f"the form's fields are over {_MOST_FIELD_BYTES // MB} MB")

    def _end(self) -> None:
        self._is_whole = True


def _last_part(name: bytes) -> str:
    """A client's name for a file is only a label: it keeps no folder, drive or control code."""
    last = re.split(r"[/\\]|^[A-Za-z]:", name.decode(errors="replace"))[-1]
    return printable(last)[-200:] if last.strip(".") else ""
