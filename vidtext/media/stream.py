"""Frames from an RTSP stream: read in a thread of their own, with reconnection."""

import errno
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeVar
from urllib.parse import quote

import av

from vidtext.errors import OptionError, StreamError, VidtextError
from vidtext.media.certificates import CaFile, certificate_fault, tls_options, trusting
from vidtext.media.clock import Clock
from vidtext.media.container import ODD_TAGS, decoded, decoder_for, pixel_limit, video_streams
from vidtext.media.frame import Frame, Presentation, Scalers
from vidtext.media.logins import escaped_login, redacted
from vidtext.options import Options
from vidtext.results import Problem

_Packet = TypeVar("_Packet")
_FIRST_RETRY, _LONGEST_RETRY = 0.25, 8.0
_MOST_LAG = 1.5  # Seconds that a frame may wait to be read.
_MOST_WAITING_BYTES = 300_000_000


def is_stream_url(text: str) -> bool:
    return text.lower().startswith(("rtsp://", "rtsps://"))


@dataclass(frozen=True, repr=False)
class Stream:
    """An RTSP address. VIDTEXT_RTSP_USER and VIDTEXT_RTSP_PASSWORD serve if it has no login."""

    url: str
    transport: Literal["tcp", "udp"] = "tcp"
    timeout: float = 5.0  # Seconds of silence that count as an outage.
    ca_file: CaFile = None  # For rtsps://: PEM certificates to trust in place of the system's.
    verify: bool = True  # For rtsps://: False accepts any certificate.

    def __post_init__(self) -> None:
        if not is_stream_url(self.url):
            raise OptionError("a stream's address must begin with rtsp:// or rtsps://")
        if self.transport not in ("tcp", "udp") or not self.timeout > 0:
            raise OptionError("a stream's transport must be tcp or udp, and its timeout above zero")
        if self.ca_file:
            if not self.is_verified:
                raise OptionError(
                    "a CA file needs an rtsps:// address whose certificate is checked"
                )
            trusting(self.ca_file)

    @property
    def is_verified(self) -> bool:
        return self.verify and self.url.lower().startswith("rtsps://")

    def __repr__(self) -> str:
        return f"Stream({redacted(self.url)!r})"

    def url_with_login(self) -> str:
        scheme, user, password, place = re.split(
            r"(?s)://(?:([^/:]*)(?::([^/]*))?@)?", escaped_login(self.url), maxsplit=1
        )
        user = user or quote(os.environ.get("VIDTEXT_RTSP_USER", ""), safe="")
        password = password or quote(os.environ.get("VIDTEXT_RTSP_PASSWORD", ""), safe="")
        return (
            f"{scheme.lower()}://{user}:{password}@{place}"
            if user
            else f"{scheme.lower()}://{place}"
        )


@dataclass
class Outage:
    """The stream has broken off. A Problem with its length follows when it is back."""

    reason: str
    start: float


@dataclass
class StreamReader:
    """Keeps one clock across reconnections: seconds since the reader began."""

    stream: Stream
    options: Options
    began: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        self._waiting: deque[Frame | Problem | Outage | Exception] = deque()
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._started, self._end, self._scalers = time.monotonic(), 0.0, Scalers()
        self._outage: Outage | None = None
        self._thread = threading.Thread(
            target=self._keep_reading, name="vidtext-stream", daemon=True
        )
        self._thread.start()

    def now(self) -> float:
        return time.monotonic() - self._started

    def close(self) -> None:
        """A frozen server holds the thread until its timeout; it then ends by itself."""
        self._closed.set()
        self._thread.join(0.3)

    def take(self, wait: float) -> Frame | Problem | Outage | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, wait):
                return None
            item = self._waiting.popleft()
        if isinstance(item, Exception):
            raise item
        return item

    def _put(self, item: Frame | Problem | Outage | Exception) -> None:
        with self._changed:
            if isinstance(item, Frame):
                self._drop_stale(item)
            self._waiting.append(item)
            self._changed.notify()

    def _drop_stale(self, newest: Frame) -> None:
        frames = [item for item in self._waiting if isinstance(item, Frame)]
        if not frames or (
            time.time() - (frames[0].arrival or 0) < _MOST_LAG
            and len(frames) * newest.bytes < _MOST_WAITING_BYTES
        ):
            return
        others = [item for item in self._waiting if not isinstance(item, Frame)]
        start, reason = frames[0].time, "frames dropped: reading fell behind"
        if others and isinstance(others[-1], Problem) and others[-1].reason == reason:
            start = others.pop().start  # type: ignore[union-attr]
        self._waiting = deque([*others, Problem(reason, start, newest.time)])

    def _keep_reading(self) -> None:
        pause = _FIRST_RETRY
        while not self._closed.is_set():
            end_before = self._end
            try:
                self._read_verified()
                reason = "the stream ended"
            except (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
                self._put(
                    StreamError(
                        f"{redacted(self.stream.url)}: the server refused the user name or password"
                    )
                )
                return
            except (av.FFmpegError, OSError) as error:
                reason = _reason(error)  # Never the error's own text: that holds the password.
            except Exception as error:
                cause = (
                    str(error)
                    if isinstance(error, VidtextError)
                    else f"{redacted(self.stream.url)}: {type(error).__name__}"
                )
                self._put(StreamError(cause))
                return
            if self._outage is None:
                self._outage = Outage(reason, self._end)
                self._put(self._outage)
            pause = _FIRST_RETRY if self._end > end_before + 2 else min(2 * pause, _LONGEST_RETRY)
            self._closed.wait(pause)

    def _read_verified(self) -> None:
        stream, end_before = self.stream, self._end
        try:
            self._read_until_broken()
        except OSError as error:
            # A stream that has given frames is past its handshake, and its gap must come at once.
            if error.errno != errno.EIO or not stream.is_verified or self._end > end_before:
                raise
            url, context = stream.url_with_login(), trusting(stream.ca_file)
            if not (fault := certificate_fault(url, context, stream.timeout)):
                raise
            raise StreamError(
                f"{redacted(stream.url)}: the server's certificate was refused: {fault}. Trust it "
                "with --ca-file (ca_file=), or skip the check with --insecure (verify=False)"
            ) from None

    def _read_until_broken(self) -> None:
        stream, limit, name = self.stream, self.options.limits.pixels, redacted(self.stream.url)
        protocols = "tcp,tls" if stream.transport == "tcp" else "tcp,tls,udp,rtp"
        # With audio let in, its packets would hide a dead picture from the timeout.
        settings = {
            "rtsp_transport": stream.transport,
            "protocol_whitelist": protocols,
            "allowed_media_types": "video",
            **tls_options(stream.verify, stream.ca_file),
        }
        with av.open(  # type: ignore[call-overload]
            stream.url_with_login(),
            "r",
            format="rtsp",
            timeout=(2 * stream.timeout, stream.timeout),
            container_options=settings | {"fpsprobesize": "0", "analyzeduration": "200000"},
            options=pixel_limit(limit),
            **ODD_TAGS,
        ) as container:
            video = video_streams(container, name)[0]
            decoder, clock = decoder_for(video, name, limit), Clock(video)
            shown, base = None, None
            for packet in _until_silent(container.demux(video), stream.timeout):
                if self._closed.is_set():
                    return
                if packet.is_corrupt and base is not None:
                    self._put(Problem("damaged data", self._end, self._end + clock.step))
                for picture in decoded(decoder, packet if packet.size else None):
                    if picture is None or picture.is_corrupt:
                        if base is not None:  # Before the first key frame, errors are normal.
                            self._put(Problem("damaged data", self._end, self._end + clock.step))
                        if picture is None:
                            continue
                    start, end = clock.times(picture)
                    if base is None:  # In whole milliseconds, as the lines' times are.
                        base = round(max(self.now(), self._end) + 0.0005, 3)
                    shown = shown or Presentation.of(picture, float(video.sample_aspect_ratio or 1))
                    self._deliver(
                        Frame(
                            picture,
                            round(base + start, 6),
                            round(base + end, 6),
                            self._scalers,
                            shown,
                        )
                    )

    def _deliver(self, frame: Frame) -> None:
        if self._outage:
            self._put(Problem(self._outage.reason, self._outage.start, frame.time))
        elif self._end and frame.time > self._end + 1 + 3 * (frame.end - frame.time):
            self._put(Problem("no frames arrived", self._end, frame.time))
        frame.arrival, self._outage, self._end = time.time(), None, frame.end
        self._put(frame)


def _until_silent(packets: Iterator[_Packet], timeout: float) -> Iterator[_Packet]:
    """On its first timeout FFmpeg hands over a packet that it held back, and waits again."""
    asked = time.monotonic()
    for packet in packets:
        if time.monotonic() - asked > 0.95 * timeout:
            raise TimeoutError
        yield packet
        asked = time.monotonic()


def _reason(error: Exception) -> str:
    if isinstance(error, ConnectionError):
        return "the connection was refused or lost"
    if isinstance(error, av.error.HTTPNotFoundError):
        return "nothing is published at this address"
    if (
        isinstance(error, av.error.ExitError | av.error.InvalidDataError | TimeoutError)
        or "Timeout" in type(error).__name__
    ):
        return "the server stopped answering"
    return "the stream could not be read"
