"""The n-gram model settles doubt, with readings made up by hand."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import count_ngrams
from vidtext.inference.networks import SHIPPED
from vidtext.inference.ngrams import NGRAMS, NGrams
from vidtext.recognition.ctc import Decoder, Symbol
from vidtext.recognition.rescoring import Rescorer

rescore = Rescorer(NGrams(SHIPPED / NGRAMS))


def seen(pattern, chance=0.6):
    """`[a|b]` is an a that may be a b."""
    return [
        Symbol(sure, 0, 1.0) if sure else Symbol(first, 0, chance, ((second, 1 - chance),))
        for first, second, sure in re.findall(r"\[(.?)\|(.?)\]|(.)", pattern)
    ]


def settled(pattern, chance=0.6):
    return "".join(symbol.text for symbol in rescore(seen(pattern, chance)))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("bit[e|c]oin", "bitcoin"),
        ("a lit[|t]le more", "a little more"),
        ("[l|I]an said so", "Ian said so"),
        ("the new A[l|I] is here", "the new AI is here"),
        ("[l|I]l est là", "Il est là"),
        ("c[\"|']est vrai", "c'est vrai"),
        ("WE[|']RE GOING", "WE'RE GOING"),
        ("and [1|I] said", "and I said"),
        ("in [l|I]taly", "in Italy"),
        ("[I|l]ittle", "little"),
        ("Henry VI[l|I]I", "Henry VIII"),
        ("H[0|O]TEL", "HOTEL"),
        ("HOME [٦|1] - 0", "HOME 1 - 0"),
        ("(since 2[o|0][o|0]8)", "(since 2008)"),
        ("all of[| ]I know", "all of I know"),
        ("我[门|们]走吧", "我们走吧"),
    ],
)
def test_neighbours_settle_a_doubtful_symbol(pattern, text):
    assert settled(pattern) == text


@pytest.mark.parametrize("pattern", ["bit[e|c]oin.com", "@bit[e|c]oin", "H[0|O]TEL24", "th[c|e]_x"])
def test_addresses_and_codes_stay_as_they_were_seen(pattern):
    assert rescore(seen(pattern)) == seen(pattern)


def test_a_plain_misspelling_stays():
    assert settled("bit[e|c]oin", chance=0.98) == "biteoin"


def test_the_other_reading_stays_as_an_alternative():
    symbol = rescore(seen("bit[e|c]oin"))[3]
    assert symbol.alternatives == (("e", pytest.approx(1 - symbol.probability)),)


@given(
    st.lists(
        st.lists(st.sampled_from(["", *"ab1 .Я我ก\u0301"]), min_size=1, max_size=3, unique=True)
    )
)
def test_only_what_was_seen_is_chosen(places):
    symbols = [
        Symbol(first, place, 0.5, tuple((other, 0.2) for other in others))
        for place, (first, *others) in enumerate(places)
    ]
    chosen = rescore(symbols)
    assert all(s.text in places[s.position] and 0 < s.probability <= 0.91 for s in chosen)
    certain = {place for place, options in enumerate(places) if "" not in options}
    assert certain <= {symbol.position for symbol in chosen}


def test_the_decoder_marks_where_a_symbol_may_be_missing():
    columns = np.array([[0, 1, 0], [0.9, 0.1, 0], [0.7, 0, 0.3], [0, 1, 0]], np.float32)
    _, gap, _ = Decoder(["", "a", "b"], gaps=True)(columns)
    assert (gap.text, gap.alternatives) == ("", (("b", pytest.approx(0.3)),))


def test_a_symbol_spread_over_two_columns_is_not_in_doubt():
    columns = np.array([[0.2, 0.8], [0.3, 0.7]], np.float32)
    assert Decoder(["", "a"])(columns)[0].probability == pytest.approx(1 - 0.2 * 0.3)


def test_fitted_chances_follow_the_counts_and_add_up(tmp_path):
    counts = count_ngrams.count([(" cat ", 900), (" cot ", 100), (" act ", 50)])
    count_ngrams.save(tmp_path / NGRAMS, {"en": count_ngrams.fit(counts, 1000)})
    model = NGrams(tmp_path / NGRAMS)
    chances = {letter: math.exp(-model.cost("en", " c", letter)) for letter in "acot "}
    assert chances["a"] == pytest.approx(0.9, abs=0.05)
    assert chances["o"] == pytest.approx(0.1, abs=0.01)
    assert sum(chances.values()) == pytest.approx(1, abs=0.05)


def test_an_accent_is_never_left_without_its_letter():
    columns = np.array([[0.99, 0.01, 0], [0, 0.005, 0.995]], np.float32)
    symbols = Decoder(["", "o", "\u0301"], gaps=True)(columns)
    assert [symbol.text for symbol in symbols] == ["o", "\u0301"]
