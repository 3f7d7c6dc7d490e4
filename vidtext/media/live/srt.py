"""Receives SRT through the system's libsrt. PyAV's FFmpeg is built without it."""

import atexit
import ctypes
import ctypes.util
import socket
import struct
import sys
import threading
import time
from functools import cache
from urllib.parse import unquote, urlsplit

from vidtext.background import end_threads
from vidtext.errors import StreamError
from vidtext.media.live.connection import BAD_LOGIN, NOT_PUBLISHED, BrokenOff, Connections, fed
from vidtext.media.stream import Stream

# From srt.h.
_BLOCKING, _READ_TIMEOUT, _LATENCY, _PASSPHRASE = 2, 14, 23, 26
_CONNECT_TIMEOUT, _STREAM_ID, _IDLE_TIMEOUT = 36, 46, 55
_READ_TIMED_OUT, _NOTHING_YET = 6003, 6002
_CONNECTING, _CONNECTED = 4, 5
_WRONG_PASSPHRASE, _UNAUTHORIZED, _NO_ANSWER = (10, 11), (1401, 1403), 16
_POLL = 0.1  # Seconds between looks at whether the reader was closed.


@cache
def _libsrt() -> ctypes.CDLL:
    names = map(ctypes.util.find_library, ("srt", "srt-gnutls", "srt-openssl", "libsrt"))
    if not (name := next(filter(None, names), None)):
        raise StreamError(
            "SRT needs libsrt: `apt install libsrt1.5-openssl`, `dnf install srt-libs` or "
            "`brew install srt`"
        )
    library = ctypes.CDLL(name)
    library.srt_startup()
    atexit.register(lambda: end_threads() and library.srt_cleanup())  # It has threads of its own.
    library.srt_setloglevel(0)  # It would write each failed attempt to standard error.
    return library


class SrtClient:
    def __init__(self, stream: Stream, max_pixels: int, closed: threading.Event) -> None:
        # By hand, since a stream id may hold `#` and `+`.
        place, _, query = stream.url.partition("?")
        pairs = (pair.partition("=") for pair in query.split("&") if pair)
        self._query = {key: unquote(value) for key, _, value in pairs}
        self._place, self._timeout = urlsplit(place), stream.timeout
        self._max_pixels, self._closed = max_pixels, closed
        self._srt, self._buffer = _libsrt(), ctypes.create_string_buffer(1500)
        if self._query.get("mode", "caller") not in ("caller", "listener"):
            raise StreamError("SRT's mode must be caller or listener")

    def connections(self) -> Connections:
        sockets = [self._srt.srt_create_socket()]
        try:
            self._configure(sockets[0])
            if self._query.get("mode") == "listener":
                sockets.append(self._accept(sockets[0]))
            else:
                self._connect(sockets[0])
            yield from fed(lambda: self._receive(sockets[-1]), self._max_pixels)
        finally:
            for handle in sockets:
                self._srt.srt_close(handle)

    def _set(self, handle: int, option: int, value: int | str) -> bool:
        data = value.encode() if isinstance(value, str) else struct.pack("i", value)
        return self._srt.srt_setsockflag(handle, option, data, len(data)) == 0

    def _configure(self, handle: int) -> None:
        self._set(handle, _READ_TIMEOUT, round(1000 * _POLL))
        for option in (_CONNECT_TIMEOUT, _IDLE_TIMEOUT):
            self._set(handle, option, round(1000 * min(self._timeout, 86400)))
        if not self._set(handle, _PASSPHRASE, self._query.get("passphrase", "")):
            raise StreamError("SRT's passphrase must have 10 to 79 characters")
        if not self._set(handle, _STREAM_ID, self._query.get("streamid", "")):
            raise StreamError("SRT's stream id must have at most 512 characters")
        if (latency := self._query.get("latency", "")).isdecimal():
            self._set(handle, _LATENCY, min(int(latency) // 1000, 60_000))

    def _address(self) -> tuple[bytes, int]:
        """A `struct sockaddr`, and its size. IPv4 is preferred, as most encoders know no other."""
        host, port = self._place.hostname or "0.0.0.0", self._place.port
        family, *_, (ip, *_) = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
        packed = socket.inet_pton(family, str(ip))
        rest = packed + bytes(8) if family == socket.AF_INET else bytes(4) + packed + bytes(4)
        size = 4 + len(rest)
        head = bytes([size, family]) if sys.platform == "darwin" else struct.pack("H", family)
        return head + struct.pack("!H", port) + rest, size

    def _connect(self, handle: int) -> None:
        self._set(handle, _BLOCKING, 0)
        self._srt.srt_connect(handle, *self._address())
        while (state := self._srt.srt_getsockstate(handle)) == _CONNECTING:
            if self._closed.wait(_POLL):
                raise TimeoutError
        if state == _CONNECTED:
            self._set(handle, _BLOCKING, 1)
            return
        reason = self._srt.srt_getrejectreason(handle)
        if reason in _WRONG_PASSPHRASE:
            raise StreamError("the server refused the passphrase")
        if reason in _UNAUTHORIZED:
            raise StreamError(BAD_LOGIN)
        raise TimeoutError if reason == _NO_ANSWER else BrokenOff(NOT_PUBLISHED)

    def _accept(self, listener: int) -> int:
        self._set(listener, _BLOCKING, 0)
        if self._srt.srt_bind(listener, *self._address()) or self._srt.srt_listen(listener, 1):
            raise BrokenOff("the port is in use, or the address is not this machine's")
        due = time.monotonic() + self._timeout
        while (handle := self._srt.srt_accept(listener, None, None)) < 0:
            if self._closed.wait(_POLL) or time.monotonic() > due:
                raise BrokenOff(NOT_PUBLISHED)
        self._set(handle, _BLOCKING, 1)
        return int(handle)

    def _receive(self, handle: int) -> bytes:
        due = time.monotonic() + self._timeout
        while not self._closed.is_set():
            if (size := self._srt.srt_recvmsg(handle, self._buffer, len(self._buffer))) >= 0:
                return self._buffer.raw[:size]
            if self._srt.srt_getlasterror(None) not in (_READ_TIMED_OUT, _NOTHING_YET):
                raise ConnectionResetError
            if time.monotonic() > due:
                raise TimeoutError
        return b""
