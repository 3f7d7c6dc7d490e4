"""Follows an HLS playlist.

FFmpeg's own client checks no certificate after the first request, and skips lost segments in
silence. So the fetching is done here, over HTTP and HTTPS alone: a playlist cannot reach a file.
"""

import base64
import threading
import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from urllib.parse import urljoin, urlsplit

import av
import m3u8

from vidtext.errors import StreamError
from vidtext.media.live.connection import BrokenOff, Connections, fed
from vidtext.media.live.web import Web
from vidtext.media.stream import Stream

_LARGEST_PLAYLIST, _LARGEST_SEGMENT = 2**24, 2**28  # Bytes.
_LONGEST_POLL = 1.0  # Seconds.
_MOST_TRIES = 3  # For a segment that the server does not have.


class HlsClient:
    """Remembers its place, so that no segment is read twice or passed over unreported."""

    def __init__(self, stream: Stream, max_pixels: int, closed: threading.Event) -> None:
        self._web, self._timeout = Web(stream), stream.timeout
        self._max_pixels, self._closed = max_pixels, closed
        self._last: m3u8.Segment | None = None  # The last one that was fetched or given up.
        self._tries, self._given_up = 0, 0.0  # For the next one; seconds since the last fetched.

    def connections(self) -> Connections:
        """Yield one for each run of segments that share a clock. Return at the playlist's end."""
        url, playlist = self._load(self._web.url)
        if playlist.is_variant:
            best = max(playlist.playlists, key=lambda variant: variant.stream_info.bandwidth or 0)
            url, playlist = self._load(urljoin(url, best.uri))
        goes_on = self._following(playlist) is not None
        self._last = self._last if goes_on else None
        for _, run in groupby(self._segments(url, playlist), key=lambda pair: pair[0]):
            after, self._given_up = self._given_up if goes_on else None, 0.0
            yield from fed(partial(next, (data for _, data in run), b""), self._max_pixels, after)
            goes_on = True

    def _load(self, url: str) -> tuple[str, m3u8.M3U8]:
        data, url = self._web.get(url, _LARGEST_PLAYLIST)
        text = data.decode("utf-8-sig", "replace").lstrip()
        if not text.startswith("#EXTM3U"):
            if self._last or not text:  # An error page, or a playlist that is being rewritten.
                raise BrokenOff("the playlist could not be read")
            raise StreamError("not an HLS playlist; to read a file, download it first")
        try:
            return url, m3u8.loads(text)
        except ValueError, TypeError, KeyError, IndexError:
            raise BrokenOff("the playlist could not be read") from None

    def _following(self, playlist: m3u8.M3U8) -> list[m3u8.Segment] | None:
        """The segments after the last one fetched, or None if the playlist has lost that place."""
        if self._last is None:
            return None
        segments = playlist.segments
        index = self._last.media_sequence - (playlist.media_sequence or 0)
        same = 0 <= index < len(segments) and (
            urlsplit(segments[index].uri or "").path == urlsplit(self._last.uri).path
        )
        return [s for s in segments[index + 1 :] if s.uri] if same or index == -1 else None

    def _segments(self, url: str, playlist: m3u8.M3U8) -> Iterator[tuple[int, bytes]]:
        """Yield each segment's bytes with the number of its run."""
        run, header, grew = 0, None, time.monotonic()
        while not self._closed.is_set():
            new = self._following(playlist)
            if new is None and self._last:
                raise BrokenOff("segments expired before they were read")
            if new is None:
                new = [segment for segment in playlist.segments if segment.uri]
                new = new if playlist.is_endlist else new[-1:]
            for segment in new:
                if not segment.gap_tag:
                    own_header = segment.init_section.uri if segment.init_section else ""
                    data = self._fetch_or_give_up(url, playlist, segment)
                    if segment.discontinuity or own_header != header:
                        run, header = run + 1, own_header
                        data = self._header(url, segment) + data
                    self._last = segment
                    yield run, data
                self._last, grew = segment, time.monotonic()
            if playlist.is_endlist:
                return
            length = playlist.target_duration or 0
            if time.monotonic() - grew > self._timeout + length:
                raise BrokenOff("the playlist stopped growing")
            if not new and self._closed.wait(min(max(length / 2, 0.25), _LONGEST_POLL)):
                return
            url, playlist = self._load(url)

    def _header(self, url: str, segment: m3u8.Segment) -> bytes:
        if not (section := segment.init_section):
            return b""
        span = _span([section.byterange]) if section.byterange else None
        return self._web.get(urljoin(url, section.uri), _LARGEST_SEGMENT, span)[0]

    def _fetch_or_give_up(self, url: str, playlist: m3u8.M3U8, segment: m3u8.Segment) -> bytes:
        """One segment that is missing for good must not hold up all the later ones."""
        try:
            data = self._fetch(url, playlist, segment)
        except BrokenOff:
            self._tries += 1
            if self._tries == _MOST_TRIES:
                self._last, self._tries = segment, 0
                self._given_up += segment.duration or 0
            raise
        self._tries = 0
        return data

    def _fetch(self, url: str, playlist: m3u8.M3U8, segment: m3u8.Segment) -> bytes:
        span = None
        if segment.byterange:
            so_far = playlist.segments[
                : segment.media_sequence - (playlist.media_sequence or 0) + 1
            ]
            span = _span([earlier.byterange for earlier in so_far if earlier.byterange])
        key = segment.key if segment.key and segment.key.method != "NONE" else None
        if key and key.method != "AES-128":
            raise StreamError("it is protected by DRM or sample encryption")
        data = self._web.get(urljoin(url, segment.uri), _LARGEST_SEGMENT, span)[0]
        if key:
            secret = self._web.get(urljoin(url, key.uri), _LARGEST_PLAYLIST)[0]
            data = _decrypted(data, secret, int(key.iv, 16) if key.iv else segment.media_sequence)
        if not data:
            raise BrokenOff("a segment was empty")
        return data


def _span(byte_ranges: list[str]) -> range:
    """The last of a list of `length[@offset]`, where each without an offset follows on."""
    span = range(0)
    for length, _, offset in (text.strip('"').partition("@") for text in byte_ranges):
        start = int(offset) if offset else span.stop
        span = range(start, start + int(length))
    return span


def _decrypted(data: bytes, key: bytes, vector: int) -> bytes:
    """AES-128 by FFmpeg, which offers it only as a protocol. That spares a dependency."""
    url = f"crypto:data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    settings = {"key": key.hex(), "iv": f"{vector:032x}", "protocol_whitelist": "crypto,data"}
    with av.open(url, format="data", container_options=settings) as container:
        return b"".join(map(bytes, container.demux()))
