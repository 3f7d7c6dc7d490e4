"""Settles doubtful symbols by their neighbours. It only chooses among what the network saw."""

import math
import re
import string
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from statistics import fmean

from vidtext.inference.ngrams import BOUNDARY, ENGLISH, OTHERS, NGrams, is_letter, shortened
from vidtext.recognition.ctc import Symbol
from vidtext.text.alphabet import BLANK, STACKED, UNKNOWN, is_cjk
from vidtext.text.scripts import scripts_of

_BEAM, _WIDEST_LAG = 8, 6.0  # Paths, and nats behind the best.
_BEYOND_DOUBT = 0.9995  # As I and l are with serifs.
_SCRAWL = 0.4  # A mean probability.
_PLAIN = 0.97  # A symbol this sure stays, even in a misspelled word.
# Of the language, against the picture. The namer of CJK characters knows their frequencies already.
_WEIGHT, _WEIGHT_CJK = 0.55, 0.4
# In nats. Each symbol is paid back a typical cost, or the shortest spelling would always win.
_TYPICAL, _TYPICAL_CJK = 3.3, 7.0
_SPACE, _COMMON_SIGN, _RARE_SIGN, _ODD_NEIGHBOURS, _MIXED_SCRIPTS = 0.5, 3.5, 10.0, 4.0, 12.0
_FIRST_DIGIT, _NEXT_DIGIT = 6.0, 2.7  # Numbers are rarer than words, but go on easily.
_TRUST_IN_STROKES = 0.1  # The power to which the odds of I against l are raised.
_COMMON_SIGNS = re.compile(r"""[-.,'"?!:،؟।、。，？！]""")
_CLOSING = '.,!?")'  # A space mostly follows these.
_SAMPLE = 30  # Symbols that are enough to tell whether a row is English.
_SOURCE_CODE_SIGN = re.compile(r"[][(){}<>=;_*&$`]")
_ADDRESS_OR_CODE = re.compile(r"[!-~]*(?:[@/\\_=]|\w\.\w\w|\w::|\w\(\)|\d[!-~]*\d)[!-~]*", re.ASCII)
_NUMBER = re.compile(r"\W*\d[\doO]+\W*")

Path = tuple[float, str, tuple[str, ...]]  # Its cost, its context, and a choice for each symbol.


class Rescorer:
    def __init__(self, ngrams: NGrams) -> None:
        self._ngrams, self._cost = ngrams, lru_cache(20_000)(self._symbol_cost)

    def __call__(self, symbols: list[Symbol]) -> list[Symbol]:
        """Beam search over the alternatives. A blank symbol is a place where one may be missing."""
        letters = [symbol.text.isascii() for symbol in symbols if symbol.text.isalpha()]
        if letters and all(letters):
            symbols = list(map(_with_western_digits, symbols))
        verbatim = _places_in_codes(symbols)
        symbols = _with_strokes_evened(symbols, verbatim)
        fixed = verbatim | {
            place
            for place, symbol in enumerate(symbols)
            if symbol.probability > _PLAIN or symbol.text in (UNKNOWN, STACKED)
        }
        if len(fixed) == len(symbols) or _is_scrawl(symbols):
            return [symbol for symbol in symbols if symbol.text]
        language = self._language("".join(symbol.text for symbol in symbols)[:_SAMPLE])
        extra = partial(self._cost, language)
        settled: list[Symbol] = []
        paths: list[Path] = [(0, BOUNDARY, ())]
        for place, symbol in enumerate(symbols):
            options = [(symbol.text, symbol.probability)]
            if place not in fixed:
                options += [other for other in symbol.alternatives if other[0] != UNKNOWN]
            if len(paths) == len(options) == 1:
                settled.append(symbol)
                paths = [(0, _after(paths[0][1], symbol.text), ())]
                continue
            paths = _extended(paths, options, extra)
            if place == len(symbols) - 1:
                paths = sorted((c + extra(at, " "), BOUNDARY, made) for c, at, made in paths)
            if len({context for _, context, _ in paths}) == 1:  # Nothing later can tell them apart.
                settled += _chosen(symbols[len(settled) : place + 1], paths)
                paths = [(0, paths[0][1], ())]
        return [symbol for symbol in settled if symbol.text]

    def _language(self, text: str) -> str:
        if not text.isascii():
            return OTHERS
        contexts = list(accumulate(text, _after, initial=BOUNDARY))
        english, other = (
            sum(map(partial(self._cost, language), contexts, text + " ", strict=True))
            for language in (ENGLISH, OTHERS)
        )
        return ENGLISH if english < other + 2 else OTHERS

    def _symbol_cost(self, language: str, context: str, symbol: str) -> float:
        if symbol == BLANK:
            return 0
        last, word, letters = context[-1], context.lstrip("0. "), _lettered(context)
        if is_letter(symbol) and (word or symbol != "'"):
            cost = self._ngrams.cost(language, letters, symbol)
            if symbol == "'":  # It may also close a quotation.
                cost = min(cost, self._ngrams.cost(language, letters, BOUNDARY) + _COMMON_SIGN)
            cost += _MIXED_SCRIPTS * (not scripts_of(word + symbol))
            odd = (symbol.isupper() and last.islower()) or (symbol.isascii() and last in "0.")
            odd = odd or (symbol.islower() and len(word) > 1 and word[-2:].isupper())
        else:
            cost = self._ngrams.cost(language, letters, BOUNDARY) if word else 0
            cost += _sign_cost(context, symbol)
            odd = symbol.isdigit() and last.isalpha() and last.isascii()
        if is_cjk(symbol) and is_letter(symbol):
            return _WEIGHT_CJK * (cost - _TYPICAL_CJK)
        return _WEIGHT * (cost + _ODD_NEIGHBOURS * odd - _TYPICAL)


def _extended(
    paths: list[Path], options: list[tuple[str, float]], extra: Callable[[str, str], float]
) -> list[Path]:
    """Keep the best ways to go on. Those that the picture alone rules out are not looked up."""
    steps = sorted(
        (cost - math.log(chance), context, text, choices)
        for cost, context, choices in paths
        for text, chance in options
    )
    longer, limit = [], math.inf
    for cost, context, text, choices in steps[: 2 * _BEAM]:
        if cost < limit and (cost := cost + extra(context, text)) < limit:
            longer.append((cost, context, text, choices))
            limit = min(limit, cost + _WIDEST_LAG)
    return [
        (cost, _after(context, text), (*choices, text))
        for cost, context, text, choices in sorted(longer)[:_BEAM]
        if cost < limit
    ]


def _sign_cost(context: str, symbol: str) -> float:
    if symbol.isdigit():
        return _NEXT_DIGIT if context == "0" else _FIRST_DIGIT
    space = _TYPICAL if context == BOUNDARY else _SPACE  # It comes cheap between words only.
    if symbol == " ":
        return space
    return (_COMMON_SIGN if _COMMON_SIGNS.match(symbol) else _RARE_SIGN) + space - _SPACE


def _is_scrawl(symbols: list[Symbol]) -> bool:
    """Whether a row is so doubtful that any word made of it would be an invention."""
    return fmean([symbol.probability for symbol in symbols if symbol.text] or [0]) < _SCRAWL


def _with_western_digits(symbol: Symbol) -> Symbol:
    """Among Latin letters, a 1 is not the Arabic six that it may look like."""
    options = [(symbol.text, symbol.probability), *symbol.alternatives]
    kept = [(text, chance) for text, chance in options if text.isascii() or not text.isdigit()]
    if len(kept) == len(options) or not (kept and kept[0][0]):
        return symbol
    scale = sum(chance for _, chance in options) / sum(chance for _, chance in kept)
    (text, probability), *others = ((text, scale * chance) for text, chance in kept)
    return symbol._replace(text=text, probability=probability, alternatives=tuple(others))


def _with_strokes_evened(symbols: list[Symbol], verbatim: set[int]) -> list[Symbol]:
    """Many fonts draw I and l alike, and there the network only guesses.

    After a capital it is wrong even when it seems sure.
    """
    evened, before = [], ""
    for place, symbol in enumerate(symbols):
        sure = _BEYOND_DOUBT if before.isupper() else _PLAIN
        is_open = symbol.text in ("I", "l") and symbol.probability < sure and place not in verbatim
        evened.append(_evened(symbol) if is_open else symbol)
        before = symbol.text or before
    return evened


def _evened(symbol: Symbol) -> Symbol:
    chances = dict([(symbol.text, symbol.probability), *symbol.alternatives])
    chances.setdefault("Il".replace(symbol.text, ""), min(1 - symbol.probability, 0.01))
    both, odds = chances["I"] + chances["l"], (chances["I"] / chances["l"]) ** _TRUST_IN_STROKES
    chances |= {"I": both * odds / (1 + odds), "l": both / (1 + odds)}
    probability = chances.pop(symbol.text)
    return symbol._replace(probability=probability, alternatives=tuple(chances.items()))


def _after(context: str, symbol: str) -> str:
    """A context is the end of the word so far, behind a mark of what came before that word.

    The marks are BOUNDARY, "0" for a digit and "." for a closing sign.
    """
    if not symbol:
        return context
    if is_letter(symbol) and (symbol != "'" or is_letter(context[-1])):
        return shortened(context + symbol)
    if symbol in _CLOSING and is_letter(context[-1]):
        return "."
    return "0" if symbol.isdigit() else BOUNDARY


def _lettered(context: str) -> str:
    return context.replace("0", BOUNDARY).replace(".", BOUNDARY)


def _places_in_codes(symbols: list[Symbol]) -> set[int]:
    """Addresses and codes follow no language. A plain number is neither, and has no letter o."""
    places = [place for place, symbol in enumerate(symbols) if symbol.text]
    text = "".join(symbol.text for symbol in symbols)
    fixed: set[int] = set()
    if len(_SOURCE_CODE_SIGN.findall(text)) > 1:
        fixed.update(place for place in places if symbols[place].text in string.punctuation)
    for match in _ADDRESS_OR_CODE.finditer(text):
        own = range(places[match.start()], places[match.end() - 1] + 1)
        is_number = _NUMBER.fullmatch(match[0])
        fixed.update(p for p in own if not is_number or symbols[p].text.isdigit())
    return fixed


def _chosen(symbols: list[Symbol], paths: list[Path]) -> list[Symbol]:
    """Take the best path, and share each symbol's probability out as the paths do."""
    weights = [math.exp(paths[0][0] - cost) for cost, _, _ in paths]
    chosen = []
    for place, symbol in enumerate(symbols):
        seen = dict([(symbol.text, symbol.probability), *symbol.alternatives])
        shares: dict[str, float] = defaultdict(float)
        for weight, (_, _, choices) in zip(weights, paths, strict=True):
            shares[choices[place]] += weight / sum(weights)
        tried = sum(seen[text] for text in shares)
        chances = seen | {text: share * tried for text, share in shares.items()}
        probability = chances.pop(best := paths[0][2][place])
        others = tuple(sorted(chances.items(), key=lambda other: -other[1]))
        chosen.append(symbol._replace(text=best, probability=probability, alternatives=others))
    return chosen
