"""What a policy matches in text: terms, disguises, contact details and term files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext import OptionError, Policy
from vidtext.text import alphabet


def shown(policy, text):
    return [text[match.start : match.stop] for match in policy.matches(text)]


@pytest.mark.parametrize(
    ("term", "disguise"),
    [
        ("casino", "CASINO"),
        ("casino", "cäsínò"),
        ("casino", "саsіnо"),
        ("casino", "c4$1n0"),
        ("casino", "c a s i n o"),
        ("casino", "c.a.s.i.n.o"),
        ("casino", "ｃａｓｉｎｏ"),
        ("casino", "cas\u200bino"),
        ("casino", "casinooo"),
        ("kill", "kiII"),
        ("free money", "FREE  money"),
        ("free money", "freemoney"),
        ("free money", "FREE!!! >>> MONEY"),
        ("free money", "f r e e m o n e y"),
        ("Straße", "STRASSE"),
        ("казино", "KA3ИHO"),
        ("أهلا", "اَهـــلا"),
        ("مدرسة", "مدرسه"),
        ("كتاب", "کتاب"),
        ("赌场", "赌场"),
        ("100%", "100%"),
        ("100% free", "100 % FREE"),
        ("€500", "€ 500"),
        ("casino", "CA SI NO"),
        ("casino", "C AS I NO"),
        ("casino", "c a $ i n o"),
        ("casino", "casi-\nno"),
        ("bitcoin", "bit\ncoin"),
        ("bitcoin", "Bit coin"),
        ("viagra", "vlagra"),
        ("viagra", "v*agra"),
        ("viagra", "v**gra"),
        ("viagra", "v_agra"),
        ("f***", "F***"),
        ("f*ck", "f*ck"),
        ("casin*", "Casinos"),
        ("casin*", "c4sino"),
        ("*coin", "dogecoin"),
        ("free* money", "freely money"),
        ("カジノ", "かじの"),
        ("/win \\d+ euros?/", "WIN\n500 Éuros"),
    ],
)
def test_disguises(term, disguise):
    assert shown(Policy([term]), f"see {disguise}, now") == [disguise]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("ass", "a classic pass"),
        ("ass", "room 455"),
        ("therapist", "the rapist"),
        ("hell", "he'll come"),
        ("cat", "category"),
        ("god", "good"),
        ("कम", "कमी"),
        ("fail", "fall"),
        ("fall", "FAIL"),
        ("100%", "100 people"),
        ("€500", "500 people"),
        ("50% off", "50 off the coast"),
        ("casino", "casi no vengo"),
        ("casino", "yo casi\nno vengo"),
        ("penis", "my pen\nis red"),
        ("ass", "#classic"),
        ("kills", "#skills"),
        ("sales", "on sale* now"),
        ("a**", "a cat"),
        ("asserts", "assert_stmt"),
        ("jackpots", "a jackpot* today"),
        ("casin*", "occasional"),
        ("casin*", "cas income"),
        ("bitcoin", "a bit. Coin toss"),
        ("ハカ", "ハガキ"),
        ("notable", "no table"),
        ("together", "to get her"),
    ],
)
def test_innocent_text(term, text):
    assert not Policy([term]).matches(text)


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("casino", "#bestcasino", "casino"),
        ("free money", "@getfreemoneynow", "freemoney"),
        ("casino", "bestcasinoonline.com", "casino"),
        ("porn", "BestPornHere", "Porn"),
        ("casino", "888casino", "casino"),
        ("casino", "casino777", "casino"),
        ("casino", "欢迎casino游玩", "casino"),
        ("赌场", "欢迎来到赌 场游玩", "赌 场"),
        ("赌场", "欢迎来到赌\n场游玩", "赌\n场"),
        ("カジノ", "オンライン力ジノで遊ぶ", "力ジノ"),
        ("คาสิโน", "เล่นคาสิโนออนไลน์", "คาสิโน"),
    ],
)
def test_terms_inside_runs_of_words(term, text, found):
    assert shown(Policy([term]), text) == [found]


@pytest.mark.parametrize("term", ["καζίνο", "γραφή", "πορνό", "βυθομέτρηση", "наркотики", "хакер"])
def test_a_term_matches_the_letters_that_its_capitals_share_with_other_scripts(term):
    assert Policy([term]).matches(alphabet.spell(term.upper()))


@pytest.mark.parametrize("term", ["카지노", "ㅋㅋ", "คาสิโน", "賭場", "ｶｼﾞﾉ", "καζίνο", "№ 1"])
def test_terms_in_every_script_that_is_read(term):
    assert Policy([term]).matches(f"a {term}!")


def test_an_expression_cannot_blow_up():
    assert not Policy(["/(a+)+b/"]).matches("a" * 5000)


def test_an_allowed_expression_or_wildcard_pardons():
    policy = Policy(["casino"], ["casino royal*", r"/\S+\.example\.com/"], contacts=True)
    assert shown(policy, "casino royale at casino.example.com, a casino") == ["casino"]


def test_terms_do_not_affect_one_another():
    assert shown(Policy(["therapist", "the end"]), "the rapist at the end") == ["the end"]


def test_one_wrong_letter_is_an_option_for_longer_terms():
    text = "casimo casno cassino cat cozimo"
    assert shown(Policy(["casino", "car"], fuzzy=True), text) == ["casimo", "casno", "cassino"]
    assert not Policy(["casino"]).matches(text)


def test_the_allow_list():
    policy = Policy(["casino"], ["Casino Royale", "example.com", "202 555 0147"], contacts=True)
    assert not policy.matches("casino royale at www.example.com/film or 202-555-0147")
    assert shown(policy, "casino night at examp1e.com example.com.evil.net") == [
        "casino",
        "examp1e.com",
        "example.com.evil.net",
    ]


_WORD = st.text("abcdefghkmnoprstuw", min_size=3, max_size=8)
_SWAPS = {"a": "aA4@áа", "e": "eE3éе", "o": "oO0öо", "s": "sS5$š", "c": "cCçс", "t": "tT7"}


@given(_WORD, st.sampled_from(["", " ", ".", "-"]), st.randoms())
def test_any_disguise_is_found(term, separator, rng):
    disguise = separator.join([term[0], *(rng.choice(_SWAPS.get(char, char)) for char in term[1:])])
    assert Policy([term]).matches(f"zz {disguise} zz")


@given(_WORD, st.text("xyz", min_size=1, max_size=3))
def test_no_term_fires_inside_a_longer_word(term, extra):
    assert not Policy([term]).matches(f"{extra}{term} {term}{extra}")


@given(st.text(), st.booleans())
def test_matches_lie_within_any_text(text, fuzzy):
    assert all(
        0 <= m.start < m.stop <= len(text)
        for m in Policy(["a", "0", "ß b"], contacts=True, fuzzy=fuzzy).matches(text)
    )


def test_an_empty_policy_is_refused():
    with pytest.raises(OptionError, match="empty"):
        Policy([" "])
