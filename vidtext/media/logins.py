"""Passwords in URLs: accepted as people type them, and kept out of all that is shown or stored."""

import re
from urllib.parse import quote, unquote

_LOGIN = re.compile(r"(?<=://)([^:/]*):(.*)@", re.DOTALL)
# A host with a dot or a port ends the login, even if the path after it holds another @.
_LOGIN_BEFORE_HOST = re.compile(r"(?<=://)([^:/]*):([^/]*)@(?=[^/@]*(?:\.\w+|:\d+|\])/)")
_IN_QUERY = re.compile(
    r"(?i)((?:password|passphrase|streamid|passwd|pass|pwd|token|secret|key)=)([^&\s]*)"
)


def escaped_login(url: str) -> str:
    """Escape the characters of a password that would otherwise end the host name."""

    def escape(login: re.Match[str]) -> str:
        if login[1].startswith("[") or (re.match(r"\d+/", login[2]) and "@" not in login[1]):
            return login[0]  # A host and port, and a path with an @ in it.
        user, password = (
            quote(unquote(part, errors="surrogateescape"), safe="", errors="surrogateescape")
            for part in login.groups()
        )
        return f"{user}:{password}@"

    pattern = _LOGIN_BEFORE_HOST if _LOGIN_BEFORE_HOST.search(url) else _LOGIN
    return pattern.sub(escape, url, count=1)


def redacted(url: str) -> str:
    """Hide the password, in the login or, as some cameras and databases take it, in the query."""
    return _IN_QUERY.sub(r"\1***", _LOGIN.sub(r"\1:***@", url))


def scrubbed(message: str, *urls: str) -> str:
    """Remove the URLs' passwords from a message that another library wrote."""
    for url in urls:
        for _, password in _LOGIN.findall(url) + _IN_QUERY.findall(url):
            # A parser that is misled by an unescaped character quotes a part of the password.
            parts = [
                password,
                unquote(password),
                *(part for part in re.split(r"[@/#?:]", password) if len(part) > 2),
            ]
            for part in filter(None, parts):
                message = message.replace(part, "***")
    return message
