"""Finds contact details of every kind in a text, and compares them with an allow list."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from vidtext.moderation.contacts import accounts, addresses, phones
from vidtext.moderation.contacts.disguises import undisguised
from vidtext.results import FindingKind
from vidtext.text.folding import UNSPACED

# In this order, so that the parts of an address are not reported again.
_FINDERS: list[tuple[FindingKind, Callable[[str], Iterator[tuple[int, int]]]]] = [
    ("email", addresses.find_emails),
    ("url", addresses.find_urls),
    ("wallet", accounts.find_wallets),
    ("phone", phones.find_phones),
    ("handle", accounts.find_handles),
    ("cashtag", accounts.find_cashtags),
    ("handle", accounts.find_messenger_names),
]


@dataclass(frozen=True)
class Contact:
    kind: FindingKind
    plain: str  # Without its disguise.
    start: int
    stop: int


def find_contacts(shown: str) -> Iterator[Contact]:
    rewritten = undisguised(shown)
    # Chinese, Japanese, Korean and Thai run right up to a name with no space, or are part of it.
    text, apart = rewritten.text, re.sub(f"[{UNSPACED}가-힣]", "\t", rewritten.text)
    for kind, find in _FINDERS:
        for is_apart in (True, False) if apart != text else (False,):
            spans = list(find(apart if is_apart else text))
            for start, stop in spans:
                yield Contact(kind, text[start:stop], *rewritten.span_as_shown(start, stop))
            text, apart = _blanked(text, spans), _blanked(apart, spans)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, stop in spans:
        parts += [text[done:start], "\0" * (stop - start)]
        done = stop
    return "".join(parts) + text[done:]


class AllowedContacts:
    """Details are compared exactly, not by look-alikes: examp1e.com is not example.com."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self._keys = {_key(undisguised(entry).text) for entry in allowed}
        self._numbers: dict[str, list[str]] = {}  # By their last digits.
        for key in self._keys:
            if key.lstrip("+").isdigit():
                self._numbers.setdefault(key[-6:], []).append(key)

    def __contains__(self, contact: Contact) -> bool:
        key = _key(contact.plain)
        if key in self._keys or (contact.kind == "url" and key.split("/")[0] in self._keys):
            return True
        numbers = self._numbers.get(key[-6:], ()) if contact.kind == "phone" else ()
        return any(key.lstrip("+") == n.lstrip("+") or phones.same_number(key, n) for n in numbers)


def _key(text: str) -> str:
    key = text.casefold().removeprefix("https://").removeprefix("http://").removeprefix("www.")
    if any(map(str.isalpha, key)):
        return key.rstrip("/").removeprefix("@")
    return "".join(char for char in key if char.isdigit() or char == "+")
