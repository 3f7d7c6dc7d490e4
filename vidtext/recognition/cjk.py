"""Names the Chinese, Japanese and Korean characters that the CTC model has only located."""

from functools import cached_property

import numpy as np

from vidtext.inference.networks import Models
from vidtext.inference.pixels import CJK_TAPS, Floats
from vidtext.recognition.ctc import Choices, Symbol
from vidtext.text.alphabet import CJK, UNKNOWN

# Each region's character set. A row seldom mixes them, which settles 两 against 兩.
_REGIONS = ("gb2312", "big5hkscs", "shift_jis", "cp949")
_FROM_ANOTHER_REGION = 0.03


class CjkNamer:
    def __init__(self, models: Models, allowed: frozenset[str] | None) -> None:
        self._network, self._characters, self._allowed = models.cjk_namer, models.cjk, allowed

    def __call__(self, symbols: list[Symbol], features: Floats, columns: int) -> list[Symbol]:
        """Replace each CJK symbol of a strip, `columns` wide, with its character."""
        if not (places := [i for i, symbol in enumerate(symbols) if symbol.text == CJK]):
            return symbols
        middles = np.array([symbols[place].position * columns - 0.01 for place in places], int)
        windows = features[np.add.outer(middles, CJK_TAPS).clip(0, len(features) - 1)]
        named = list(symbols)
        for place, chances in zip(places, self._in_context(self._network(windows)[0]), strict=True):
            located, chosen = symbols[place], int((chances * self._choices.allowed).argmax())
            symbol = self._choices.symbol(chances * located.probability, chosen, located.position)
            others = sorted(symbol.alternatives + located.alternatives, key=lambda o: -o[1])
            named[place] = symbol._replace(alternatives=tuple(others))
        return named

    def _in_context(self, chances: Floats) -> Floats:
        """Weigh each character's chances by the region that the rest of its row points to."""
        evidence = np.log(chances @ self._usage.T)
        from_the_rest = evidence.sum(0) - evidence
        regions = np.exp(from_the_rest - from_the_rest.max(1, keepdims=True))
        weighed = chances * (regions @ self._usage)
        return weighed / weighed.sum(1, keepdims=True)

    @cached_property
    def _choices(self) -> Choices:
        return Choices(UNKNOWN + self._characters, self._allowed)

    @cached_property
    def _usage(self) -> Floats:
        """For each region, 1 for the characters that it uses, and little for the others."""
        names = UNKNOWN + self._characters
        # "replace" keeps the places. The other sets list kana too, but only Japanese uses it.
        spelled = (names.encode(region, "replace").decode(region) for region in _REGIONS)
        used = np.array([[char != "?" for char in text] for text in spelled])
        kana = np.array(["ぁ" <= char <= "ー" for char in names])
        used[:, kana] = np.array([region == "shift_jis" for region in _REGIONS])[:, None]
        used[:, 0] = True
        return np.where(used, 1, _FROM_ANOTHER_REGION).astype(np.float32)
