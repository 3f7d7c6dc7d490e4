"""What a policy matches in text: terms, disguises, contact details and term files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext import OptionError, Policy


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
    ],
)
def test_innocent_text(term, text):
    assert not Policy([term]).matches(text)


def test_terms_do_not_affect_one_another():
    assert shown(Policy(["therapist", "the end"]), "the rapist at the end") == ["the end"]


def test_phones_beside_punctuation():
    text = "Tel:5551234567/5557654321 Tel.555-123-4567"
    assert shown(Policy(contacts=True), text) == ["5551234567", "5557654321", "555-123-4567"]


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


@pytest.mark.parametrize(
    ("kind", "contact"),
    [
        ("url", "https://example.org/p?id=83"),
        ("url", "www.example.com/win"),
        ("url", "bit.ly/a7Xk2"),
        ("url", "EXAMPLE.COM"),
        ("url", "example[.]com"),
        ("url", "example (dot) com/win"),
        ("email", "john[at]example[dot]com"),
        ("email", "help.desk@example.com"),
        ("handle", "@quick_cash99"),
        ("handle", "@小明123"),
        ("phone", "+1 202-555-0147"),
        ("phone", "(415) 555-0119"),
        ("phone", "07700 900123"),
        ("phone", "030/1234567"),
        ("phone", "202/555-0147"),
        ("phone", "06.12.34.56.78"),
        ("phone", "٠٥٠١٢٣٤٥٦٧"),
        ("phone", "+999 0000 0000"),
    ],
)
def test_contacts(kind, contact):
    text = f"Reach {contact}."
    assert [(m.kind, text[m.start : m.stop]) for m in Policy(contacts=True).matches(text)] == [
        (kind, contact)
    ]


@pytest.mark.parametrize(
    ("text", "contacts"),
    [
        ("-john@example.com", ["john@example.com"]),
        ("-example.com", ["example.com"]),
        ("IG@john_doe", ["@john_doe"]),
        ("Call2025550147", ["2025550147"]),
        ("WhatsApp2025550147", ["2025550147"]),
        ("Go to...example.com", ["example.com"]),
        ("2025550147,2025550148", ["2025550147", "2025550148"]),
        ("202-555-0147x12", ["202-555-0147"]),
        ("请访问example.com或电话13812345678了解", ["example.com", "13812345678"]),
    ],
)
def test_contacts_with_no_space_around_them(text, contacts):
    assert shown(Policy(contacts=True), text) == contacts


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-17",
        "17.05.2024 12:30",
        "1939-1945",
        "$1,250,000",
        "1.000.000",
        "3.14159265",
        "at 6:15 @ home",
        "Stop.It hurts",
        "e.g. this",
        "10 000 000",
        "17/05/2024",
        "05/2024 100",
        "1234567,89",
        "3,14159265",
        "Order AB2025550147",
        "Recall2025550147",
        "big@ss p@ss_word",
        "a full stop (.) in it",
    ],
)
def test_not_contacts(text):
    assert not Policy(contacts=True).matches(text)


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
