"""Which certificates a server may show, and why one was refused."""

import os
import socket
import ssl
from urllib.parse import urlsplit

from vidtext.errors import OptionError

CaFile = str | os.PathLike[str] | None
_PORTS = {"rtsps": 322, "rtmps": 443}


def tls_options(verify: bool, ca_file: CaFile) -> dict[str, str]:
    """FFmpeg 8 checks nothing unless asked, and PyAV's wheels know only Red Hat's CA file."""
    trusted = _trusted(ca_file)
    return {"tls_verify": str(int(verify))} | ({"ca_file": os.fspath(trusted)} if trusted else {})


def _trusted(ca_file: CaFile) -> CaFile:
    return ca_file or ssl.get_default_verify_paths().cafile


def trusting(ca_file: CaFile) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if trusted := _trusted(ca_file):
        try:
            context.load_verify_locations(trusted)
        except OSError as error:
            cause = (
                "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            )
            raise OptionError(f"{trusted}: {cause}") from None
    else:
        context.load_default_certs()  # Windows keeps them in a store, not a file.
    return context


def refusal(error: ssl.SSLCertVerificationError) -> str:
    return (
        f"the server's certificate was refused: {error.verify_message.rstrip('.')}. Trust it "
        "with --ca-file (ca_file=), or skip the check with --insecure (verify=False)"
    )


def certificate_fault(url: str, context: ssl.SSLContext, timeout: float) -> str | None:
    """Shake hands, and send nothing: FFmpeg has one error for a bad certificate and an outage."""
    parts = urlsplit(url)
    try:
        with socket.create_connection(
            (parts.hostname, parts.port or _PORTS[parts.scheme]), timeout
        ) as plain:
            context.wrap_socket(plain, server_hostname=parts.hostname).close()
    except ssl.SSLCertVerificationError as error:
        return refusal(error)
    except OSError:
        pass
    return None
