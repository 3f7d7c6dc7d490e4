"""RTSP, RTMP and UDP, which FFmpeg speaks itself."""

import errno
import ipaddress
import socket
from urllib.parse import urlsplit

import av

from vidtext.errors import StreamError
from vidtext.media.live.certificates import certificate_fault, tls_options, trusting
from vidtext.media.live.connection import BAD_LOGIN, Connection, Connections, open_live
from vidtext.media.stream import Stream


class DirectClient:
    def __init__(self, stream: Stream, max_pixels: int, _closed: object) -> None:
        self._stream, self._max_pixels = stream, max_pixels

    def connections(self) -> Connections:
        stream, url = self._stream, self._stream.url_with_login()
        kind, settings = self._settings()
        if stream.scheme not in ("udp", "rtmp"):  # PyAV 19 warns of options that go unused.
            settings |= tls_options(stream.verify, stream.ca_file)
        timeouts = 2 * stream.timeout, stream.timeout
        try:
            container = open_live(url, self._max_pixels, settings, format=kind, timeout=timeouts)
        except av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError:
            raise StreamError(BAD_LOGIN) from None
        except OSError as error:
            suspect = error.errno == errno.EIO and stream.is_verified
            if suspect and (
                fault := certificate_fault(url, trusting(stream.ca_file), stream.timeout)
            ):
                raise StreamError(fault) from None
            raise
        with container:
            yield Connection(container)

    def _settings(self) -> tuple[str, dict[str, str]]:
        stream = self._stream
        if stream.scheme.startswith("rtsp"):
            return "rtsp", {
                "rtsp_transport": stream.transport,
                "protocol_whitelist": "tcp,tls" if stream.transport == "tcp" else "tcp,tls,udp,rtp",
                "allowed_media_types": "video",
                "analyzeduration": "200000",
            }
        if stream.scheme.startswith("rtmp"):
            return "live_flv", {"protocol_whitelist": "rtmp,rtmps,tcp,tls"}
        settings = {"protocol_whitelist": "udp", "buffer_size": str(2**22), "overrun_nonfatal": "1"}
        if host := urlsplit(stream.url).hostname:
            address = str(socket.getaddrinfo(host, None)[0][4][0])
            if not ipaddress.ip_address(address).is_multicast:
                settings["localaddr"] = address  # Or FFmpeg would listen on every interface.
        return "mpegts", settings
