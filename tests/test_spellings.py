"""A doubtful word keeps its other spellings."""

import json
from dataclasses import replace

import pytest

from tests.support import line, transcript
from vidtext import Transcript, Unread
from vidtext.assembly.spellings import other_spellings
from vidtext.tracking.votes import Character


def character(votes):
    return Character(max(votes, key=votes.get), 0, 0, 1, 0, 1, votes, 1.0, 0, 0, 0)


def test_spellings_come_likeliest_first():
    word = list(map(character, [{"c": 0.6, "e": 0.3, "": 0.1}, {"a": 1}, {"t": 0.8, "r": 0.2}]))
    texts, chances = zip(*other_spellings(word), strict=True)
    assert texts == ("eat", "car", "at", "ear", "ar")
    assert chances == pytest.approx((0.24, 0.12, 0.08, 0.06, 0.02))


def test_a_sure_word_has_none():
    assert other_spellings([character({"a": 0.99})]) == []


def test_alternatives_are_stored_and_guesses_at_unread_text_are_not():
    shown = line("cat sat")
    doubtful = replace(shown.words[0], alternatives=(("car", 0.2),))
    result = replace(
        transcript(replace(shown, words=(doubtful, shown.words[1]))),
        unread=(Unread(0, 1, shown.box, (doubtful,)),),
    )
    stored = json.loads(json.dumps(result.to_dict()))
    assert Transcript.from_dict(stored) == result
    assert ["alternatives" in word for word in stored["lines"][0]["words"]] == [True, False]
    assert "words" not in stored["unread"][0]
