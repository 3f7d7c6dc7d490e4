"""Terms against readings that may be wrong: alternatives, doubts and unread text."""

from dataclasses import replace

import pytest

from tests.support import line
from tests.test_moderation import events_of
from vidtext import Doubt, Event, Policy, Report, Unread, Word
from vidtext.moderation.checks import with_findings, with_settled_findings

pytestmark = pytest.mark.parametrize("check", [with_findings, with_settled_findings])


def read(text, confidence, **alternatives):
    return Word(text, 0.0, 1.0, confidence, (0.3, 0.85, 0.7, 0.9), tuple(alternatives.items()))


def report_of(check, policy, *words):
    shown = replace(line(" ".join(word.text for word in words)), words=words)
    events = list(check(events_of(shown), policy))
    return Report(
        "",
        tuple(e.finding for e in events if e.finding),
        tuple(e.unread for e in events if e.unread),
    )


@pytest.mark.parametrize(
    ("term", "word", "verdict"),
    [
        ("bitcoin", read("biteoin", 0.55, bitcoin=0.3), "flagged"),
        ("bitcoin", read("biteoin", 0.55), "flagged"),
        ("bitcoin", read("biteoim", 0.5, bitcoim=0.2, biteoin=0.2), "flagged"),
        ("bitcoin", read("itcoin", 0.9, bitcoin=0.05), "flagged"),
        ("bitcoin", read("bitcoinn", 0.9, bitcoin=0.05), "flagged"),
        ("bitcoin", read("biteoim", 0.4), "incomplete"),
        ("bitcoin", read("bottom", 0.5), "clean"),
        ("bitcoin", read("xqzzvrt", 0.1), "incomplete"),
        ("casino", read("casing", 0.99), "clean"),
        ("casino", read("casing", 0.85), "incomplete"),
        ("ass", read("ask", 0.6, ass=0.35), "flagged"),
        ("ass", read("ask", 0.9, ass=0.05), "incomplete"),
        ("ass", read("ask", 0.8), "clean"),
        ("赌场", read("欢迎来到堵场游玩", 0.6, 欢迎来到赌场游玩=0.3), "flagged"),
    ],
)
def test_the_verdict_follows_the_odds(check, term, word, verdict):
    assert report_of(check, Policy([term]), read("try", 1), word).verdict == verdict


@pytest.mark.parametrize(("chance", "verdict"), [(0.3, "incomplete"), (0.05, "clean")])
def test_a_word_that_may_be_a_contact(check, chance, verdict):
    word = read("Sbigwin7", 0.65, **{"$bigwin7": chance})
    assert report_of(check, Policy(contacts=True), read("pay", 1), word).verdict == verdict


def test_a_guess_is_reported_once_and_as_less_sure(check):
    policy = Policy(["free money", "free honey"])
    report = report_of(check, policy, read("free", 1), read("noney", 0.6, money=0.3))
    assert [(f.rule, f.text, f.confidence) for f in report.findings] == [
        ("free money", "free noney", 0.3)
    ]
    assert not report.unread


def test_a_doubt_names_its_term_unless_the_word_is_allowed(check):
    word = read("casing", 0.85)
    (doubt,) = report_of(check, Policy(["casino"]), word).unread
    assert doubt == Doubt(0, 1, word.box, text="casing", rule="casino")
    assert report_of(check, Policy(["casino"], ["casing"]), word).verdict == "clean"


def test_a_long_term_is_found_once_in_unread_text(check):
    unread = Unread(0, 1, (0, 0, 1, 1), (read("ass", 0.3), read("CASINO", 0.4), read("a.com", 0.3)))
    events = (Event("unread", unread=replace(unread, end=end)) for end in (2, 6))
    found = check(events, Policy(["casino", "ass"], contacts=True))
    assert [event.finding.text for event in found if event.finding] == ["CASINO"]


@pytest.mark.parametrize(("gap", "verdict"), [(0.01, "flagged"), (0.035, "clean")])
def test_a_space_between_words_that_nearly_touch_may_be_none(check, gap, verdict):
    words = (
        replace(read("casi", 0.99), box=(0.3, 0.85, 0.55, 0.9)),
        replace(read("no", 0.99), box=(0.55 + gap, 0.85, 0.7, 0.9)),
    )
    assert report_of(check, Policy(["casino"]), *words).verdict == verdict
