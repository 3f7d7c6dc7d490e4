"""Finds handles, names on messengers, cashtags and the addresses of wallets."""

import re
from collections.abc import Iterator

_SERVICES = (
    "telegram tg whatsapp viber skype kik snapchat snap discord wechat instagram insta ig tiktok "
    "twitter onlyfans venmo paypal zelle threema vk qq kakao kakaotalk телеграм тг"
).split()
# "Line" and "Signal" are common words, so they need their "ID" or a colon.
_SERVICE = (
    rf"(?:\b(?:{'|'.join(_SERVICES)}|(?:line|signal)(?= ?id)|(?P<common>signal|sc)(?=:)|v?wx|vx)"
    "|微信号?|카톡|ไลน์)"
)
_AFTER_LABEL = "|".join(
    rf"(?<=\b{label})" for label in [*_SERVICES, "follow", "dm", "fb", "yt", "youtube"]
)
_HANDLE = re.compile(rf"(?:(?<![\w@])|(?i:{_AFTER_LABEL}))@(?=[\w.]*[^\W\d])\w[\w.]{{0,62}}\w")
_MESSENGER = re.compile(
    rf"{_SERVICE}(?P<link>(?: ?(?:me|us|at|on|is|id|user|username)\b){{0,3}}[\s:=>@-]{{0,4}})"
    r"(?P<name>(?<![a-z0-9])[a-z](?:[a-z0-9_.]{1,30}(?:#\d{4}|-\d+)|[a-z0-9_.]{2,30}[a-z0-9_])"
    r"|(?<=qq\W)\d{5,11})(?![a-z0-9])",
    re.I,
)
# In most fonts a dollar sign is easily read as an S.
_CASHTAG = re.compile(
    r"(?<![\w$])\$[a-zA-Z][a-zA-Z0-9_]{2,19}\b"
    r"|(?i:cash ?(?:app|tag))\W{1,3}(?P<name>S[a-zA-Z]\w{2,19}\d|[a-zA-Z]{3,19}\d\w*)\b"
)
# By shape alone: among 30 or more characters, one is too often misread for a checksum to hold.
_WALLET = re.compile(
    r"[0O]x[0-9a-fA-FOl]{38,42}"  # Ethereum and its kin.
    r"|(?i:(?:bc|ltc|bnb|addr)[1l][a-z0-9]{24,110})"  # Bech32.
    r"|(?=\w*[a-z])(?=\w+[A-Z])(?=\w+\d)"  # Base58.
    r"(?:[13LMDTXr]\w{25,34}|\w{43,44}|[48]\w{93,95})",
    re.A,
)
_PIECE = re.compile(r"[\w€]+")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])")
_MOST_PIECES = 3


def find_handles(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _HANDLE.finditer(text))


def find_messenger_names(text: str) -> Iterator[tuple[int, int]]:
    for match in _MESSENGER.finditer(text):
        name, link = match["name"], match["link"].lower()
        # A plain word needs more than a service's name before it: "Telegram: what we know".
        ends_row = text[match.end() : match.end() + 1] in ("", "\n")
        is_introduced = re.search(r"\bid\b|user|@", link) or (":" in link and ends_row)
        if not name.isalpha() or (is_introduced and not match["common"]):
            yield match.span("name")


def find_cashtags(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span("name" if match["name"] else 0) for match in _CASHTAG.finditer(text))


def find_wallets(text: str) -> Iterator[tuple[int, int]]:
    """An address may wrap, or be read with spaces in it, but some piece of it looks random."""
    pieces, taken = list(_PIECE.finditer(text)), 0
    for at, piece in enumerate(pieces):
        if len(piece[0]) < 10 or len(_CHANGE_OF_KIND.findall(piece[0])) < 4:
            continue
        spans = (
            (pieces[first].start(), pieces[first + count].end())
            for count in range(_MOST_PIECES)
            for first in range(max(at - count, 0), min(at + 1, len(pieces) - count))
        )
        for start, stop in spans:
            if start >= taken and _is_wallet("".join(text[start:stop].replace("€", "C").split())):
                yield start, (taken := stop)
                break


def _is_wallet(text: str) -> bool:
    # Long names in program code hold whole words, and few digits.
    return bool(_WALLET.fullmatch(text)) and "_" not in text and sum(map(str.isdigit, text)) > 1
