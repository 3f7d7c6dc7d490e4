"""Fetches over HTTP and HTTPS alone, with the login kept to the address that it came with."""

import base64
import ssl
import string
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

from vidtext.errors import StreamError
from vidtext.media.live.certificates import refusal, trusting
from vidtext.media.live.connection import BAD_LOGIN, NOT_PUBLISHED, BrokenOff
from vidtext.media.stream import Stream


class Web:
    def __init__(self, stream: Stream) -> None:
        parts, context = urlsplit(stream.url_with_login()), trusting(stream.ca_file)
        if not stream.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        login, _, host = parts.netloc.rpartition("@")
        self.url, self._origin = parts._replace(netloc=host).geturl(), (parts.scheme, host)
        self._login = base64.b64encode(unquote(login).encode()).decode()
        self._timeout, self._opener = stream.timeout, urllib.request.OpenerDirector()
        for handler in (
            urllib.request.ProxyHandler(),
            urllib.request.HTTPHandler(),
            urllib.request.HTTPSHandler(context=context),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPRedirectHandler(),
            urllib.request.HTTPDefaultErrorHandler(),
            urllib.request.HTTPErrorProcessor(),
            urllib.request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)

    def get(self, url: str, most: int, span: range | None = None) -> tuple[bytes, str]:
        """Return the content, and the address that it came from in the end."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise StreamError("its playlist names something that is not on a web server")
        escaped = quote(url, safe=string.punctuation)  # Playlists leave spaces and accents bare.
        request = urllib.request.Request(escaped, headers={"User-Agent": "vidtext"})
        if span:
            request.add_header("Range", f"bytes={span.start}-{span.stop - 1}")
        if self._login and (parts.scheme, parts.netloc) == self._origin:
            request.add_unredirected_header("Authorization", f"Basic {self._login}")
        try:
            with self._opener.open(request, timeout=self._timeout) as response:
                data = response.read(most + 1)
                if len(data) > most:
                    raise StreamError(f"a playlist or segment is larger than {most:,} bytes")
                if response.length:
                    raise ConnectionResetError
                if span and response.status != 206:  # The server ignores ranges.
                    data = data[span.start : span.stop]
                return data, response.url
        except HTTPError as error:
            error.close()
            if error.code in (401, 403) and url == self.url:
                raise StreamError(BAD_LOGIN) from None
            answer = f"the server answered with status {error.code}"
            raise BrokenOff(NOT_PUBLISHED if error.code == 404 else answer) from None
        except URLError as error:
            if isinstance(error.reason, ssl.SSLCertVerificationError):
                raise StreamError(refusal(error.reason)) from None
            raise error.reason if isinstance(error.reason, OSError) else error from None
        except HTTPException:
            raise ConnectionResetError from None
