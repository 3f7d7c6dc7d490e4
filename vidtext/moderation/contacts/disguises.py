"""Rewrites contact details that are spelled out or spaced, keeping each character's place."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from vidtext.moderation.contacts.addresses import COMMON_ENDINGS, MAIL_HOSTS, is_ending

_DIGIT_NAMES = "zero one two three four five six seven eight nine".split()
_DIGIT_NAME = f"(?:{'|'.join(_DIGIT_NAMES)}|oh)"
# Endings that may begin a sentence, and those that cannot.
_WORDS = (
    "ah am as at be by de do eh es et hm im in is it la me mm my no se si so to tu um us".split()
)
_NO_WORDS = ("net", "xyz", "biz")
_ARTICLES = "".join(rf"(?<!\b{word})" for word in "a an the that this of in my polka".split())


@dataclass(frozen=True)
class Rewritten:
    text: str
    origins: list[int]  # For each character, and for the end: its index in the text as shown.

    def sub(self, pattern: re.Pattern[str], plain: Callable[[re.Match[str]], str]) -> Rewritten:
        parts, origins, done = [], [], 0
        for match in pattern.finditer(self.text):
            new, (start, stop) = plain(match), match.span()
            parts += [self.text[done:start], new]
            origins += self.origins[done:start]
            origins += [
                self.origins[start + n * (stop - start) // len(new)] for n in range(len(new))
            ]
            done = stop
        return Rewritten("".join(parts) + self.text[done:], origins + self.origins[done:])

    def span_as_shown(self, start: int, stop: int) -> tuple[int, int]:
        return self.origins[start], max(self.origins[stop], self.origins[stop - 1] + 1)


def undisguised(text: str) -> Rewritten:
    rewritten = Rewritten(text, list(range(len(text) + 1)))
    for pattern, plain in _REWRITES:
        rewritten = rewritten.sub(pattern, plain)
    return rewritten


def _plain_form(match: re.Match[str]) -> str:
    """Full-width and circled forms, and the digits of other scripts."""
    if (digit := unicodedata.digit(match[0], None)) is not None:
        return str(digit)
    return "" if unicodedata.category(match[0]) == "Cf" else unicodedata.normalize("NFKC", match[0])


def _spelled_digits(match: re.Match[str]) -> str:
    words = re.findall(r"\w+", match[0].lower())
    digits = "".join(str(_DIGIT_NAMES.index(w)) if w in _DIGIT_NAMES else w for w in words)
    is_counting = digits in "01234567890" or digits in "09876543210"
    return match[0] if is_counting or "".join(words).isdigit() else digits.replace("oh", "0")


def _letters_as_digits(match: re.Match[str]) -> str:
    digits, letters = (len(re.findall(kind, match[0])) for kind in (r"\d", "[OoОоIl]"))
    if digits < 5 or digits < 1.5 * letters:
        return match[0]
    return match[0].translate(str.maketrans("OoОоIl", "000011"))


def _digits_as_letters(match: re.Match[str]) -> str:
    letters = match[0].replace("0", "o").replace("3", "e")
    return letters.upper() if match[0].isupper() else letters


def _unspaced(match: re.Match[str]) -> str:
    closed = match[0].replace(" ", "")
    return closed if re.search(r"[.@]|(?i:dotcom)", closed) else match[0]


def _dot(match: re.Match[str]) -> str:
    """Close a gap only before a likely ending: "a red dot in the sky" is no address."""
    labels = re.split(r"(?i) dot | ?\. ?", match["rest"])
    if match["gap"] in (",", ". ", ".\n"):  # As ordinary prose has it.
        is_under_country = labels[0] in ("co", "CO") and len(labels) == 2 and is_ending(labels[1])
        is_plain = labels[0] in ("com", "COM", "org", "ORG") or is_under_country
        before = match.string[max(match.start() - 5, 0) : match.start()].lower()
        after_name = match["gap"] == ". " and before.isalnum()
        if after_name and labels[0].islower() and labels[0] not in _WORDS:
            is_plain |= labels[0] in _NO_WORDS or (len(labels[0]) == 2 and is_ending(labels[0]))
        ends_it = before.endswith((". co", ". com"))
        closes = (is_plain and not match["more"]) or (ends_it and is_ending(labels[0]))
    else:
        closes = any(label.lower() in COMMON_ENDINGS for label in labels) or (
            not match["more"] and not labels[-1].istitle() and is_ending(labels[-1])
        )
    return "." if closes else match[0]


_REWRITES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    (re.compile(r"[^\0-\x7f]"), _plain_form),
    (re.compile("[‐-―−]"), lambda _: "-"),
    (re.compile(r"\b(?:c0m|0rg|n3t|d0t)\b", re.I), _digits_as_letters),
    (re.compile(r"(?<=[a-z0-9])[。•·*](?=(?:com|net|org|cn|cc|vip)\b)", re.I), lambda _: "."),
    (re.compile(r"\b\(\.\)\b| ?[\[({] ?dot ?[\])}] ?| ?\[\.\] ?", re.I), lambda _: "."),
    (re.compile(r" ?[\[({] ?(?:at|@) ?[\])}] ?", re.I), lambda _: "@"),
    # e x a m p l e . c o m
    (
        re.compile(r"(?<!\S)(?:(?:[\w.@/:-]|dot) ){5,120}[\w/](?!\w)", re.I),
        _unspaced,
    ),
    # example_dot_com, exampledotcom, example punto com
    (
        re.compile(
            r"(?<=\w{3})(?:[_-]dot[_-]|dot(?=com)| (?:punto|ponto|punkt|точка) )"
            r"(?=(?:com|net|org|ru)\b)",
            re.I,
        ),
        lambda _: ".",
    ),
    (re.compile(r"\b(t|wa) ?[. ] ?me ?/ ?(?=\w)", re.I), lambda match: f"{match[1]}.me/"),
    # 202*555*0147. Other shapes with these signs are sums, sizes and files' names.
    (
        re.compile(
            r"\b\d{3}( ?[*_~•·|] ?)\d{3}\1\d{4}\b|(?:\+|\b0)\d{1,4}(?:[*_~•·|]\d{2,6}){2,4}\b"
        ),
        lambda match: re.sub(r" ?[*_~•·|] ?", "-", match[0]),
    ),
    (
        re.compile(
            rf"\b(?:(?:{_DIGIT_NAME}|\d{{1,4}})[ ,-]{{1,2}}){{4,14}}(?:{_DIGIT_NAME}|\d{{1,4}})\b",
            re.I,
        ),
        _spelled_digits,
    ),
    (re.compile(r"\b[\dOoОоIl]{2,15}(?:[ .()-]{1,3}[\dOoОоIl]{2,15}){0,6}\b"), _letters_as_digits),
    # john at example dot com, john at gmail.com
    (
        re.compile(
            rf"(?<=\w) at (?=(?:{MAIL_HOSTS})\b ?(?:\.|dot)"
            rf"|[\w-]{{2,63}} dot (?:{'|'.join(sorted(COMMON_ENDINGS))})\b)",
            re.I,
        ),
        lambda _: "@",
    ),
    # example dot com, example . com, example,com
    (
        re.compile(
            rf"(?<=\w){_ARTICLES}(?P<gap>[ \n]dot[ \n]|[ \n]\.[ \n]?|\.[ \n]|,)"
            r"(?=(?P<rest>[\w-]{2,63}(?:(?: dot | ?\. ?)[\w-]{2,63}){0,3})(?P<more>\s\w|))",
            re.I,
        ),
        _dot,
    ),
]
