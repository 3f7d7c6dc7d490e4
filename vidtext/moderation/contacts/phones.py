"""Finds phone numbers, and tells them from dates, amounts, versions and other numbers."""

import re
from collections.abc import Iterator
from functools import cache

import phonenumbers

_CALLS = "call tel phone mobile text sms fax whatsapp viber"
_AFTER_LABEL = "|".join(rf"(?<=\b{label})" for label in _CALLS.split())
_NUMBER = re.compile(
    # A number starts a word, unless it runs on from a label, as in "Call2025550147".
    rf"(?:(?<![\w$€£₹])|(?i:{_AFTER_LABEL})|(?<=[电電][话話]))"
    rf"(?<!\d[.:-])(?<!(?<!\d{{4}})\d[/,])(?:\+ ?)?"
    r"(?:(?:0[1-9]\d{1,3}|\d{3}(?=/\d{3}-)) ?/ ?\d(?:[ .-]?\d){4,9}"  # 030/1234567
    r"|\(?\d(?:[ .()-]{0,3}\d){6,14})"
    r"(?!(?!(?:x|ext)\.? ?\d)\w|%|[.:-]\d|[/,]\d(?!\d{4}))"
)
_OVER_ROWS = re.compile(
    r"(?<![\w$€£₹.,:/-])\+?\(?\d[\d ().-]{0,16}"
    r"(?:\n[\d(][\d ().-]{0,16}){1,3}(?<=\d)(?![\w%]|[.,:/-]\d)"
)
_LETTERED = re.compile(
    r"\b(?:1[ -])?8(?:00|([3-8])\1)-(?=[\d-]{0,6}[A-Z]{3})(?:[A-Z\d]-?){6,9}[A-Z]\b"
)
_CARD_OR_PARCEL = re.compile(r"(?<![\d+])\d{4}(?: \d{4}){3,}(?: \d{1,3})?\b")
_DATE = r"\d{4}[-.]\d\d?[-.]\d\d?( \d+)?|\d\d?[-.]\d\d?[-.]\d{4}( \d+)?"
_OTHER_SHAPES = re.compile(
    f"{_DATE}"
    r"|(19|20)\d\d [01]\d [0-3]\d"
    r"|(\d\d? )?\(?(1[5-9]|20)\d\d( ?-? ?(1[5-9]|20)\d\d)+"  # Years.
    r"|[1-9]\d{0,2}(\.\d{3})+|\+?[1-9]\d{0,2}( \d{3})* 000|\+?\d+\.\d+"  # Amounts.
    r"|[1-9]\d?0{5,}|[1-9]\d?( \d{3}){2}"
    r"|\d+\.\d\d?(( |-| - )\d+\.\d\d?)+"  # Prices, opening hours.
    r"|(\d+\.)+\d(\.\d+)+|[1-9]\d?(\.\d+){2,3}"  # Versions.
    r"|97[89]([ -]?\d){10}|\d-\d+-\d+-\d|\d \d{6} \d{6}"  # ISBNs and bar codes.
    r"|\d{5}-\d{4}|(0 )?([1-9]\d?0+ )+[1-9]\d?0+"  # Postcodes, a scale's marks.
)
_CALL_CUE = re.compile(
    rf"(?:(?<![a-z])(?:{_CALLS.replace(' ', '|')}|ph|cell|dial|ring|contact|hotline"
    r"|wa|signal|telegram|tel[eé]\w+|llam\w+|ligue|appele?z|тел\w*|звон\w+)"
    r"|电话|電話|手机|전화|โทร|هاتف|اتصل)"
    r"(?:\W{1,3}(?:me|us|at|on|now|today|no|number)){0,3}\W{0,4}\Z",
    re.I,
)
_OTHER_CUE = re.compile(
    r"(?:\b(?:order|invoice|ref|reference|ticket|case|tracking|parcel|serial|sku|item|model|part|id"
    r"|isbn(?:-1[03])?|issn|ean|upc|doi|version|ver|v|build|release|score|account|patent|receipt"
    r"|booking|confirmation|po|policy|barcode|room|total|population|timestamp|lotto|lottery|iban"
    r"|bestell\w*|rechnung\w*|pedido|commande|facture|factura|заказ\w*)"
    r"(?:\W{1,3}(?:no|nr|n|numbers?|id|code|is|confirmed|placed|shipped)){0,2}\W{0,4}"
    r"|[#№] ?)\Z",
    re.I,
)
_UNIT = re.compile(
    r" ?(?:[$€£₹₽]|(?:views|likes|followers|subscribers|points|people|usd|eur|km)\b)", re.I
)
_SHORTEST_UNBROKEN = 9


def find_phones(text: str) -> Iterator[tuple[int, int]]:
    taken, text = (0, 0), _CARD_OR_PARCEL.sub(lambda match: "\0" * len(match[0]), text)
    candidates = list(_LETTERED.finditer(text))  # 1-800-FLOWERS
    candidates += [m for m in _OVER_ROWS.finditer(text) if _is_one_number(m)]
    candidates += [m for m in _NUMBER.finditer(text) if _is_phone(m)]
    for match in sorted(candidates, key=lambda match: (match.start(), -match.end())):
        if match.start() >= taken[1]:
            yield (taken := match.span())


def same_number(shown: str, allowed: str) -> bool:
    """Whether two spellings are one number, though one may lack the country's code."""
    return phonenumbers.is_number_match(shown, allowed) >= phonenumbers.MatchType.NSN_MATCH


def _is_phone(match: re.Match[str]) -> bool:
    number, digits = match[0].replace("\n", " "), _digits(match[0])
    if _is_called(match):
        return not re.fullmatch(_DATE, number)
    if _OTHER_SHAPES.fullmatch(number) or _UNIT.match(match.string, match.end()):
        return False
    if number.startswith("+"):
        return True  # One misread digit may spoil its country's plan, but it is meant as a number.
    if _OTHER_CUE.search(_before(match)) or (number == digits and len(digits) < _SHORTEST_UNBROKEN):
        return False
    is_list = len(digits) < 8 and number.count(" ") > 1
    return not is_list and digits not in "01234567891011121314" and _fits_a_plan(digits)


def _is_one_number(match: re.Match[str]) -> bool:
    """Rows of numbers are common in tables. These join only as one number that is plainly meant."""
    rows, digits = match[0].split("\n"), _digits(match[0])
    if not 9 <= len(digits) <= 15 or not _is_phone(match):
        return False
    if match[0].startswith("+"):
        return _is_whole(digits) and not _is_whole(_digits(rows[0]))
    if any(len(_digits(row)) > 8 or _OTHER_SHAPES.fullmatch(row) for row in rows):
        return False
    is_grouped = re.fullmatch(r"(1\W)?\(?\d{3}\W{1,2}\d{3}\W{1,2}\d{4}|\(?0[1-9][\d\W]+", match[0])
    return _is_called(match) or bool(is_grouped and len(rows) == 2 and _fits_a_plan(digits))


def _is_called(match: re.Match[str]) -> bool:
    return bool(_CALL_CUE.search(_before(match)))


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 40, 0) : match.start()]


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_whole(international: str) -> bool:
    return phonenumbers.is_possible_number_string(f"+{international}", phonenumbers.UNKNOWN_REGION)


def _fits_a_plan(digits: str) -> bool:
    """Whether some country has such a number, with or without its trunk prefix or its own code."""
    if _national_numbers().fullmatch(digits):
        return True
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits.removeprefix('00')}"))
    except phonenumbers.NumberParseException:
        return False


@cache
def _national_numbers() -> re.Pattern[str]:
    """One pattern for all countries: to ask each in turn takes milliseconds for every number."""
    patterns = set()
    for region in phonenumbers.SUPPORTED_REGIONS:
        if plan := phonenumbers.PhoneMetadata.metadata_for_region(region):
            assert plan.general_desc
            trunk = f"(?:{plan.national_prefix})?" if plan.national_prefix else ""
            patterns.add(f"{trunk}(?:{plan.general_desc.national_number_pattern})")
    return re.compile("|".join(patterns))
