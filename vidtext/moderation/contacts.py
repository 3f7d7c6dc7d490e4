"""Finds URLs, e-mail addresses, phone numbers and handles, by their shape."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from vidtext.text.folding import is_unspaced

ContactKind = Literal["url", "email", "phone", "handle"]

# A bare name needs a likely ending, or every missed space after a full stop would be a URL.
_ENDINGS = (
    "com net org edu gov info biz io co tv me ly gg app dev xyz site online shop store "
    "club link live top vip win bet "
    "pro cc ws fm ai uk de fr es it nl pl pt br ru ua tr vn in il ir pk sa ae eg cn jp "
    "kr ca au us eu ch at be se no "
    "dk fi cz ro hu gr mx ar id to su рф onion news blog page click casino finance cash tk"
).split()
_ALSO_WORDS = {
    "in",
    "it",
    "me",
    "to",
    "us",
    "at",
    "be",
    "no",
    "es",
    "de",
    "se",
    "live",
    "top",
    "win",
    "bet",
    "page",
    "news",
}
_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
_TAIL = r"(?:[/?#][^\s<>\"]*)?"
_DOT = r"(?:\.|\(\.\)| ?(?:\[\.\]|\[dot\]|\(dot\)) ?)"


def _opening(not_after: str, labels: str) -> str:
    """A contact detail starts a word, unless it runs on from a label, as in "Call2025550147"."""
    after_label = "|".join(rf"(?<=\b{label})" for label in labels.split())
    return rf"(?:(?<![\w{not_after}])|(?i:{after_label}))"


_PHONE_OPENING = _opening("$€£₹", "call tel phone mobile text sms fax whatsapp viber")
_HANDLE_OPENING = _opening(
    "@", "follow dm ig insta instagram tg telegram tiktok twitter snap snapchat fb yt youtube"
)
_PATTERNS: dict[ContactKind, re.Pattern[str]] = {
    "email": re.compile(
        rf"(?<!\w)\w[\w.+%-]{{0,63}} ?(?:@|\(at\)|\[at\]) ?"
        rf"(?:{_LABEL}{_DOT}){{1,6}}[^\W\d_]{{2,}}",
        re.I,
    ),
    "url": re.compile(
        rf"(?:(?:https?|ftp): ?// ?|\bwww\.)[^\s<>\"]+"
        rf"|(?<![\w@])(?<!\w[.-])(?:{_LABEL}{_DOT}){{1,6}}(?:(?P<ending>{'|'.join(_ENDINGS)})(?![\w-])|[a-z]{{2,12}}(?=/\w))(?::\d+)?{_TAIL}"
        rf"|\b(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?::\d+|(?=/)){_TAIL}",
        re.I,
    ),
    "phone": re.compile(
        _PHONE_OPENING + r"(?<!\d[.:-])(?<!(?<!\d{4})\d[/,])(?:\+ ?)?"
        r"(?:(?:0[1-9]\d{1,3}|\d{3}(?=/\d{3}-)) ?/ ?\d(?:[ -]?\d){4,9}"  # 030/1234567
        r"|\(?\d(?:(?:[ .()-]{1,3})?\d){6,14})"
        r"(?!(?!(?:x|ext)\.? ?\d)\w|%|[.:-]\d|[/,]\d(?!\d{4}))"
    ),
    "handle": re.compile(_HANDLE_OPENING + r"@(?=[\w.]*[^\W\d])\w[\w.]{0,62}\w"),
}
_NOT_PHONES = re.compile(
    r"\d{4}[-.]\d\d?[-.]\d\d?( \d+)?|\d\d?[-.]\d\d?[-.]\d{4}( \d+)?"  # Dates.
    r"|\(?(1[5-9]|20)\d\d( ?-? ?(1[5-9]|20)\d\d)+"  # Years.
    r"|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}( \d{3})* 000|\d+\.\d+|[1-9]\d?0{5,}"  # Amounts.
    r"|\d+\.\d\d?(( |-| - )\d+\.\d\d?)+"  # Prices and opening hours.
)


def find_contacts(text: str) -> Iterator[tuple[ContactKind, int, int]]:
    """Yield the kind, start and stop of each. An address's parts are not reported again."""
    text = "".join(str(unicodedata.decimal(char, char)) for char in text)
    yield from (found := list(_find(text)))
    # Chinese and Japanese may be part of a name, or run right up to one with no space.
    if any(map(is_unspaced, text)):
        taken = {index for _, start, stop in found for index in range(start, stop)}
        rest = ("\n" if is_unspaced(c) or index in taken else c for index, c in enumerate(text))
        yield from _find("".join(rest))


def _find(text: str) -> Iterator[tuple[ContactKind, int, int]]:
    for kind, pattern in _PATTERNS.items():
        for match in list(pattern.finditer(text)):
            found = match[0].rstrip(".,;:!?'»)]" if "(" not in match[0] else ".,;:!?'»")
            if not _is_innocent(kind, match, found):
                yield kind, match.start(), match.start() + len(found)
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]


def _is_innocent(kind: ContactKind, match: re.Match[str], found: str) -> bool:
    if kind == "phone":
        return bool(_NOT_PHONES.fullmatch(found))
    if kind == "email":
        return " @" in found and "@ " not in found  # "Follow @some.name" holds a handle.
    ending = match.groupdict().get("ending") or ""
    return (
        ending.istitle() and ending.lower() in _ALSO_WORDS and "/" not in found
    )  # "Stop.It hurts"
