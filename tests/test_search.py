"""Searching the library, on SQLite and on a real PostgreSQL."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT, line, vertical
from tests.test_library import store
from vidtext import Library, LibraryError, OptionError, Transcript
from vidtext.library import candidates, database
from vidtext.library.word_forms import forms_of
from vidtext.media.logins import escaped_login

UPPER = 0.3, 0.78, 0.7, 0.83
PATH = Path("/videos/a.mp4")


@pytest.fixture(scope="module")
def libraries(tmp_path_factory, postgres):
    with (
        Library(tmp_path_factory.mktemp("search") / "library.db") as sqlite,
        Library(postgres.new_database()) as postgresql,
    ):
        yield sqlite, postgresql


@pytest.fixture(scope="module")
def holding(libraries):
    """Store lines in both engines, and return a search that checks that they agree."""

    def search(query, limit=None):
        first, second = (library.search(query, limit) for library in libraries)
        assert first == second
        return [hit.text for hit in first]

    def put(*lines):
        for library in libraries:
            store(library, PATH, *lines)
        return search

    return put


def far_apart(*texts):
    return [line(text, 20 * n, 20 * n + 1) for n, text in enumerate(texts)]


def slide(start, end, *texts):
    return [
        line(text, start, end, (0.1, 0.2 * n, 0.9, 0.2 * n + 0.05), "other")
        for n, text in enumerate(texts)
    ]


FOUND = {
    "Café Müller öffnet": ["cafe MULLER", "müller café", "caf*", '"cafe mul*"', "“café müller”"],
    "ЁЛКА в городе": ["елка", "город", "ёлки"],
    "أهلاً بالعالم": ["اهلا"],
    "हिंदी समाचार": ["समाचार"],
    "Καλημέρα κόσμος": ["ΚΟΣΜΟΣ"],
    "今天天气很好": ["天气", "好 今天", "气"],
    "新しいカードを買う": ["カード", "ｶｰﾄﾞ"],
    "วันนี้อากาศดีมาก": ["อากาศ", "วันนี้"],
    "학교에서 만나요": ["학교", "에서만나"],
    "我的iPhone15呢": ["iphone15", "的iPhone15"],
    'say "this" OR NOT that*': ['"this" OR NOT', '"say this'],
    "We’ll e-mail 50% off_now": ["we'll", "e-mail", "50% off_now"],
    "They don’t know": ["dont", "they dont know", "know dont"],
    "YOURE LATE": ["you're late"],
    "Gradient descent studies": ["gradi*", "gradients study"],
    "He stopped running": ["stop runs"],
    "lllinois AII fiIes OpenAl": ["Illinois", "all", "files", "file", "openai", "illi*"],
    "R00M 1O1 WHlSTLlNG": ["room 101", "whistling"],
    "fall, lo, caring": ["FALL", "care"],
}
NOT_FOUND = ["caf", '"müller café"', "cafe OR that", "%", "*", '""', "", "\0", "\udce9", "समचार"]
NOT_FOUND += ["カート", "カード天", "天好", "วันนี", "하", "fail", "10", "car", '"gradients"']
NOT_FOUND += ['"dont"', "youll", "well", "'; DROP TABLE vidtext_files; --", "a:* & !b | NEAR(c)"]


def test_what_matches(holding):
    search = holding(*far_apart(*FOUND))
    expected = {query: [text] for text, queries in FOUND.items() for query in queries}
    expected |= {query: [] for query in NOT_FOUND}
    assert {query: search(query) for query in expected} == expected
    with pytest.raises(OptionError, match="at most"):
        search("word " * 1000)


def test_a_phrase_runs_on_through_rows_and_captions(holding):
    search = holding(
        line("first", 0, 1),
        line("over the harbour", 13, 15, UPPER),
        line("bridge as night", 13, 15),
        line("falls", 15.1, 16),  # In the next passage.
        line("我们去东", 30, 31),
        line("京吧", 31, 32),
        line("LOGO", 0, 40, (0.8, 0, 1, 0.1), "watermark"),
    )
    assert search('"harbour bridge"') == ["over the harbour bridge as night"]
    assert search('"night falls"') == ["bridge as night falls"]
    assert search("falls over") == ["over the harbour … falls"]
    assert search("东京") == ["我们去东京吧"]
    assert (search("night"), search("logo")) == (["bridge as night"], ["LOGO"])
    assert search("first harbour") == search('"falls logo"') == []


def test_a_phrase_runs_on_into_the_column_on_the_left(holding):
    search = holding(*vertical("我们去东", "京看朋友"))
    assert (search("东京"), search("友我")) == (["我们去东京看朋友"], [])


def test_words_match_within_one_slide_only(holding):
    search = holding(*slide(0, 60.2, "Descent", "Notes", "The gradient"), *slide(60, 90, "Loss"))
    assert search("gradient descent") == ["Descent … The gradient"]
    assert search("gradient loss") == []


def test_the_best_hits_come_first(holding):
    texts = ["bridges by a harbour", "bridge by a harbour", "harbour bridges", "harbour bridge"]
    search = holding(*far_apart(*texts))
    assert search("harbour bridge") == texts[::-1]
    assert [search("harbour bridge", limit) for limit in (1, 3)] == [texts[-1:], texts[:0:-1]]


def test_a_limit_gives_the_same_hits_past_the_passages_that_are_read_through(holding, monkeypatch):
    monkeypatch.setattr(candidates, "_FIRST_WINDOW", 2)
    texts = [f"red {n}" if n < 5 or n > 16 else f"blue {n}" for n in range(20)]
    search = holding(*far_apart(*texts))
    assert search("red", 7) == search("re*", 7) == [*texts[:5], *texts[17:19]]


def test_words_in_one_row_beat_any_number_of_earlier_ones_in_two(holding):
    slides = [row for n in range(8) for row in slide(20 * n, 20 * n + 5, f"red {n}", "a door")]
    search = holding(*slides, line("the door is red", 200, 201))
    assert search("red door", 2) == search("red door")[:2] == ["the door is red", "red 0 … a door"]


WORDS = st.lists(
    st.sampled_from("red reds blue bIue 10 1O 天 气 é".split()), min_size=1, max_size=3
)


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=1, max_size=25), WORDS, st.integers(1, 4), st.text(max_size=9))
def test_no_line_is_missed_and_a_limit_only_cuts(holding, rows, words, limit, anything):
    texts = [f"{' '.join(row)} n{n}" for n, row in enumerate(rows)]
    search = holding(*(line(text, 2 * n, 2 * n + 1.5) for n, text in enumerate(texts)))
    query, hits = " ".join(words), search(" ".join(words))
    assert all(any(text in hit for hit in hits) for text in texts if f" {query} " in f" {text}")
    assert search(query, limit) == hits[:limit]
    search(anything)


@pytest.mark.parametrize(
    "family", ["try tries tried trying", "box boxes", "hope hoped hoping", "plan planned plans"]
)
def test_word_forms(family):
    for word in family.split():
        assert forms_of(word) | {word} >= set(family.split())
    assert "hopping" not in forms_of("hope") and "th" not in forms_of("thing")


@pytest.fixture(params=["sqlite", "postgresql"])
def version_1(request, tmp_path):
    if request.param == "sqlite":
        return shutil.copy(ROOT / "tests/stored/library-v1.db", tmp_path)
    db = request.getfixturevalue("postgres").new_database()
    with psycopg.connect(escaped_login(db)) as connection:
        connection.execute((ROOT / "tests/stored/library-v1.sql").read_text("utf-8"))
    return db


def test_version_1_migrates_once_and_whole(version_1, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    def open_and_search(_):
        with Library(version_1, create=False) as library:
            (hit,) = library.search("take toni*")
            return library.transcript(hit.path)

    with monkeypatch.context() as patch:
        patch.setattr(database, "add_passages", full_disk)
        with pytest.raises(LibraryError, match=r"No space.*could not be upgraded"):
            Library(version_1)
    with ThreadPoolExecutor(3) as pool:
        transcripts = list(pool.map(open_and_search, range(3)))
    assert transcripts == [Transcript.load(ROOT / "tests/stored/transcript-v1.json")] * 3
    with Library(version_1) as library:
        store(library, PATH, line("new"))
        assert library.search("new") and library.remove("/") and not library.search("tonight")
