"""The address of a live stream, and how to connect to it."""

import os
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, urlsplit

from vidtext.errors import OptionError
from vidtext.media.live.certificates import CaFile, trusting
from vidtext.media.logins import escaped_login, redacted

_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "srt", "udp")


def is_stream_url(text: str) -> bool:
    return text.lower().startswith(tuple(f"{scheme}://" for scheme in _SCHEMES))


@dataclass(frozen=True, repr=False)
class Stream:
    """An RTSP, RTMP, HLS, SRT or UDP address.

    VIDTEXT_RTSP_USER and VIDTEXT_RTSP_PASSWORD serve for an RTSP address that has no login.
    """

    url: str
    transport: Literal["tcp", "udp"] = "tcp"  # For RTSP.
    timeout: float = 5.0  # Seconds of silence that count as an outage.
    ca_file: CaFile = None  # For TLS: PEM certificates to trust in place of the system's.
    verify: bool = True  # For TLS: False accepts any certificate.

    def __post_init__(self) -> None:
        if not is_stream_url(self.url):
            raise OptionError(f"a stream's address must begin with {'://, '.join(_SCHEMES)}://")
        try:
            parts = urlsplit(self.url_with_login())
            port, host = parts.port, parts.hostname
            usable = bool(port if self.scheme in ("srt", "udp") else host)
        except ValueError:
            usable = False
        if not usable:
            raise OptionError(f"{redacted(self.url)}: the host or port is missing or malformed")
        if self.transport not in ("tcp", "udp") or not self.timeout > 0:
            raise OptionError("a stream's transport must be tcp or udp, and its timeout above zero")
        if self.ca_file:
            if not self.is_verified:
                raise OptionError(
                    "a CA file needs an rtsps://, rtmps:// or https:// address, and its check on"
                )
            trusting(self.ca_file)

    @property
    def scheme(self) -> str:
        return self.url.partition(":")[0].lower()

    @property
    def is_verified(self) -> bool:
        return self.verify and self.scheme in ("rtsps", "rtmps", "https")

    def __repr__(self) -> str:
        return f"Stream({redacted(self.url)!r})"

    def url_with_login(self) -> str:
        if self.scheme in ("srt", "udp"):  # They have none, and a stream id may hold an @.
            return self.scheme + self.url[len(self.scheme) :]
        _, user, password, place = re.split(
            r"(?s)://(?:([^/:]*)(?::([^/]*))?@)?", escaped_login(self.url), maxsplit=1
        )
        if self.scheme.startswith("rtsp"):
            user = user or quote(os.environ.get("VIDTEXT_RTSP_USER", ""), safe="")
            password = password or quote(os.environ.get("VIDTEXT_RTSP_PASSWORD", ""), safe="")
        login = f"{user}:{password or ''}@" if user else ""
        return f"{self.scheme}://{login}{place}"
