"""Frames from a live stream: read in a thread of their own, with reconnection."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import av
from av.container import InputContainer

from vidtext.background import Background
from vidtext.errors import InputError, StreamError, VidtextError
from vidtext.media.clock import Clock
from vidtext.media.container import decoded, decoder_for, video_streams
from vidtext.media.frame import Frame
from vidtext.media.live.connection import NOT_PUBLISHED, BrokenOff, Connection, Connections
from vidtext.media.live.direct import DirectClient
from vidtext.media.live.srt import SrtClient
from vidtext.media.logins import redacted
from vidtext.media.stream import Stream
from vidtext.media.video import TimedPicture, as_frames
from vidtext.options import Options
from vidtext.results import Problem

_FIRST_RETRY, _LONGEST_RETRY = 0.25, 8.0
_MOST_LAG = 1.5  # Seconds that a frame may wait to be read.
_MOST_WAITING_BYTES = 300_000_000
_MOST_FRAMES_AHEAD = 8  # Of a stream that can wait.
_CLOCK_JUMP = 10.0  # Seconds by which a stream's clock may gain on ours at a stroke.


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
        self._started, self._end = time.monotonic(), 0.0
        self._outage: Outage | None = None
        self._name = redacted(self.stream.url)
        # HLS comes in bursts, and waits on the server until it is fetched.
        self._can_wait = self.stream.scheme in ("http", "https")
        self._thread = Background("stream", self._keep_reading, self._closed.set)
        self._thread.start()

    def now(self) -> float:
        return time.monotonic() - self._started

    @property
    def finished(self) -> bool:
        """Only a playlist can say that it is over."""
        return not self._thread.is_alive() and not self._waiting

    def close(self) -> None:
        """A frozen server holds the thread until its timeout: PyAV cannot be interrupted."""
        self._closed.set()
        self._thread.join(0.3)

    def take(self, wait: float) -> Frame | Problem | Outage | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, wait):
                return None
            item = self._waiting.popleft()
            self._changed.notify()
        if isinstance(item, Exception):
            raise item
        return item

    def _put(self, item: Frame | Problem | Outage | Exception) -> None:
        with self._changed:
            if self._can_wait:
                while len(self._waiting) > _MOST_FRAMES_AHEAD and not self._closed.is_set():
                    self._changed.wait(0.1)
            elif isinstance(item, Frame):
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
        try:
            self._reconnect_forever(self._client())
        except Exception as error:
            # Never another library's text: that may hold the password.
            cause = str(error) if isinstance(error, VidtextError) else type(error).__name__
            self._put(StreamError(f"{self._name}: {cause.removeprefix(f'{self._name}: ')}"))

    def _client(self) -> Callable[[], Connections]:
        arguments = self.stream, self.options.limits.pixels, self._closed
        if self._can_wait:
            from vidtext.media.live.hls import HlsClient

            return HlsClient(*arguments).connections
        return (SrtClient if self.stream.scheme == "srt" else DirectClient)(*arguments).connections

    def _reconnect_forever(self, connect: Callable[[], Connections]) -> None:
        pause = _FIRST_RETRY
        while not self._closed.is_set():
            end_before = self._end
            try:
                with closing(connect()) as connections:
                    for connection in connections:
                        self._read(connection)
                if self._can_wait:
                    return
                reason = "the stream ended"
            except (av.FFmpegError, OSError, BrokenOff) as error:
                reason = _reason(error)
            if self._outage is None:
                self._outage = Outage(reason, self._end)
                self._put(self._outage)
            # What is sent to a port while nobody listens is lost, and waiting troubles no server.
            eager = self._end > end_before + 2 or self.stream.scheme == "udp"
            pause = _FIRST_RETRY if eager else min(2 * pause, _LONGEST_RETRY)
            self._closed.wait(pause)

    def _read(self, connection: Connection) -> None:
        try:
            video = video_streams(connection.container, self._name)[0]
        except InputError:
            raise BrokenOff("the stream has no picture") from None
        pictures = self._pictures(connection, video)
        for item in as_frames(pictures, video, self._name, self.options.limits.pixels):
            if isinstance(item, Frame):
                self._deliver(item)
            else:
                self._put(item)

    def _pictures(
        self, connection: Connection, video: av.VideoStream
    ) -> Iterator[TimedPicture | Problem]:
        decoder, clock = decoder_for(video, self._name, self.options.limits.pixels), Clock(video)
        base, due = None, 0.0
        for packet in self._packets(connection.container, video):
            # HLS arrives whole, though its packet counters may restart with each segment.
            lossy = [None] if packet.is_corrupt and not self._can_wait else []
            for picture in (*lossy, *decoded(decoder, packet if packet.size else None)):
                # Before the first key frame, errors are normal.
                if (picture is None or picture.is_corrupt) and base is not None:
                    yield Problem("damaged data", base + due, base + due + clock.step)
                if picture is None:
                    continue
                start, end = clock.times(picture)
                if base is None:
                    after = connection.after
                    base = self._resumption() if after is None else self._end + after
                elif start > due + _CLOCK_JUMP and base + start > self.now() + _CLOCK_JUMP:
                    base = max(self._resumption(), base + due) - start
                due = end
                yield TimedPicture(picture, round(base + start, 6), round(base + end, 6))

    def _resumption(self) -> float:
        """In whole milliseconds, as the lines' times are."""
        return round(max(self.now(), self._end) + 0.0005, 3)

    def _packets(
        self, container: InputContainer, video: av.VideoStream
    ) -> Iterator[av.Packet[Any]]:
        """FFmpeg's timeout is not enough: sound renews it, and the first time that it runs out
        FFmpeg hands over a packet that it held back and waits again."""
        asked = time.monotonic()
        try:
            for packet in container.demux():
                if self._closed.is_set():
                    return
                if time.monotonic() - asked > 0.95 * self.stream.timeout and not self._can_wait:
                    raise TimeoutError
                if packet.stream_index == video.index:
                    yield packet
                    asked = time.monotonic()
        except IndexError:  # How PyAV ends if a stream began midway.
            return

    def _deliver(self, frame: Frame) -> None:
        if self._outage:
            self._put(Problem(self._outage.reason, self._outage.start, frame.time))
        elif self._end and frame.time > self._end + 1 + 3 * (frame.end - frame.time):
            self._put(Problem("no frames arrived", self._end, frame.time))
        frame.arrival, self._outage, self._end = time.time(), None, frame.end
        self._put(frame)


def _reason(error: Exception) -> str:
    if isinstance(error, BrokenOff):
        return str(error)
    if isinstance(error, ConnectionError):
        return "the connection was refused or lost"
    if isinstance(error, av.error.HTTPNotFoundError):
        return NOT_PUBLISHED
    if (
        isinstance(error, av.error.ExitError | av.error.InvalidDataError | TimeoutError)
        or "Timeout" in type(error).__name__
    ):
        return "the server stopped answering"
    return "the stream could not be read"
