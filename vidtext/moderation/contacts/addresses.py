"""Finds web and e-mail addresses, by the endings in the public suffix list."""

import re
from collections.abc import Iterator
from functools import cache

from publicsuffixlist import PublicSuffixList

# A full stop with no space after it makes an address of any two words, if the second is one of the
# 1,400 endings. These are taken for endings in any case of letters.
COMMON_ENDINGS = frozenset(
    "com net org edu gov info biz io co tv ly gg app dev xyz site online shop store club link vip "
    "pro cc ws fm ai uk fr nl pl pt br ru ua tr vn ir pk ae eg cn jp kr eu ch dk fi cz ro hu gr mx "
    "su рф onion blog click casino finance cash tk".split()
)
# A name with one of these is an address only with more to show for it.
_FILE_TYPES = frozenset("zip mov md py sh rs pl so ps cc ai".split())
_FILE_NAMES = re.compile(
    r"readme|changelog|main|index|setup|test|app|lib|install|build|mod|run|.*_.*", re.I
)
_CODE_NAMES = frozenset("self this os sys np pd torch obj args console window document".split())

MAIL_HOSTS = "gmail|hotmail|outlook|yahoo|icloud|protonmail|proton|aol|gmx|yandex"

_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
_TAIL = r"(?::\d+)?(?:[/?#][^\s<>\"]*)?"
_EMAIL = re.compile(
    rf"(?<!\w)\w[\w.+%-]{{0,63}}(?: @ |\n@|@\s?)"
    rf"(?:(?P<host>{_LABEL}(?:\.{_LABEL}){{1,6}})|(?i:(?:{MAIL_HOSTS})(?: ?com)?)\b)"
)
_URL = re.compile(
    r"(?:(?:https?|ftp): ?// ?|\b[a-z]{2,12}://|\bwww\.)[^\s<>\"]+"
    rf"|\b(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?=[:/]\w){_TAIL}"
    rf"|(?<![\w@])(?<!\w[.-])(?P<host>{_LABEL}(?:\.{_LABEL}){{1,6}}){_TAIL}",
    re.I,
)
_CUE = re.compile(r"\b(?:visit|go to|join|open|at|on|link|site|website)\W{1,3}\Z", re.I)


@cache
def _suffixes() -> PublicSuffixList:
    """The copy that comes with the package: nothing is fetched."""
    return PublicSuffixList(accept_unknown=False, only_icann=True)


def is_ending(label: str) -> bool:
    # Some countries list only their second level, as in co.za.
    return label.lower() == "onion" or _suffixes().publicsuffix(f"a.co.{label}") is not None


def find_emails(text: str) -> Iterator[tuple[int, int]]:
    for match in _EMAIL.finditer(text) if "@" in text else ():
        if not match["host"]:  # Readers know a mail service's ending.
            yield match.span()
        elif host := _up_to_ending(match["host"]):
            yield match.start(), match.start("host") + len(host)


def find_urls(text: str) -> Iterator[tuple[int, int]]:
    for match in _URL.finditer(text):
        found = match[0].rstrip(".,;:!?'»)]" if "(" not in match[0] else ".,;:!?'»")
        host = match["host"]
        if not host or re.search(r"\.[a-z]{2,12}(:\d+)?/\w", found, re.I):
            yield match.start(), match.start() + len(found)
        elif (known := _up_to_ending(host)) and _is_address(known, match):
            yield match.start(), match.start() + len(found if known == host else known)


def _up_to_ending(host: str) -> str | None:
    """Drop the words that follow an address with no space, as in "example.com.Thanks"."""
    labels = host.split(".")
    ends = [n for n in range(1, len(labels)) if is_ending(labels[n])]
    if not ends:
        return None
    last = ends[-1]
    if last < len(labels) - 1 and labels[last].lower() not in COMMON_ENDINGS:
        return None
    return ".".join(labels[: last + 1])


def _is_address(host: str, match: re.Match[str]) -> bool:
    """Tell a bare name from a missed space ("Stop.It hurts"), a file's name and program code."""
    *_, name, ending = host.split(".")
    before, after = match.string[: match.start()], match.string[match.end() : match.end() + 1]
    if ending.lower() in _FILE_TYPES and (_FILE_NAMES.fullmatch(name) or before.endswith("/")):
        return False
    if ending.lower() in COMMON_ENDINGS:
        return True
    if len(name) < 2 or name.isdigit() or after == "(" or host.split(".")[0] in _CODE_NAMES:
        return False
    if ending in ("zip", "mov") or (ending.istitle() and name.isalpha()):
        return False
    if ending.islower() or not name.isalpha() or name.lower() in COMMON_ENDINGS:
        return True
    stands_alone = before[-1:] in ("", "\n") and after in ("", "\n")
    return stands_alone or bool(_CUE.search(before[-12:])) or (len(ending) == 2 and len(name) > 6)
