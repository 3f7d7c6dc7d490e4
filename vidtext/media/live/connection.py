"""What the protocols offer the reader."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from vidtext.media.container import pixel_limit

BAD_LOGIN = "the server refused the user name or password"
NOT_PUBLISHED = "nothing is published at this address"


class Connection(NamedTuple):
    container: InputContainer
    after: float | None = None  # Seconds from the end of the previous one, if they are known.


Connections = Generator[Connection]


class BrokenOff(Exception):
    """An outage that retrying may mend. The message is the gap's reason, and holds no secret."""


class Feed:
    """A file for FFmpeg to read. An error ends it, to be raised once its frames are out."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive, self._waiting, self.ended = receive, memoryview(b""), False
        self._error: Exception | None = None

    def read(self, size: int) -> bytes:
        if not self._waiting and not self.ended:
            try:
                self._waiting = memoryview(self._receive())
            except Exception as error:
                self._error = error
            self.ended = not self._waiting
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return bytes(data)

    def raise_error(self) -> None:
        if self._error:
            raise self._error


def open_live(
    source: str | Feed, max_pixels: int, settings: dict[str, str], **arguments: Any
) -> InputContainer:
    """`settings` must hold the protocols that FFmpeg may use, and `arguments` or it the formats."""
    container: InputContainer = av.open(
        source,
        "r",
        container_options={"fpsprobesize": "0", "analyzeduration": "2000000", **settings},
        options=pixel_limit(max_pixels),
        **arguments,
    )
    return container


def fed(receive: Callable[[], bytes], max_pixels: int, after: float | None = None) -> Connections:
    """Demux the bytes that we fetch ourselves. FFmpeg may open nothing."""
    feed = Feed(receive)
    settings = {"protocol_whitelist": "none", "format_whitelist": "mpegts,mov"}
    try:
        with open_live(feed, max_pixels, settings) as container:
            yield Connection(container, after)
    except av.FFmpegError:
        feed.raise_error()
        raise
    feed.raise_error()
    if not feed.ended:
        raise BrokenOff("the stream could not be read")
