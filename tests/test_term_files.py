"""Term files as people type them and spreadsheets save them: each works, or is refused."""

import csv
import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import run
from vidtext import InputError, OptionError, Policy, read_terms
from vidtext.moderation.term_files import parse_terms


def parsed(text, name="terms.txt"):
    return [(term, term.category, term.severity) for term in parse_terms(text.encode(), name)]


@pytest.mark.parametrize(
    "saved",
    [
        "a b\nc\n",
        "\ufeffa b\r\nc",
        " a \u00a0b \r\r\tc\r",
        "\n\na b\n \nc\n\n",
        "# gambling, mostly\na b\n// more\nc",
        "- a b\n* c",
        "a b,\nc,",
    ],
)
def test_plain_lists(tmp_path, saved):
    (tmp_path / "terms.txt").write_bytes(saved.encode())
    assert read_terms(tmp_path / "terms.txt") == ["a b", "c"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.csv", "term,category,severity\r\ncasino,gambling,high\r\nfree money,,\r\n,,\r\n"),
        ("a.csv", "casino,gambling,high\nfree money"),
        ("a.CSV", 'sep=;\n"casino";"gambling";"high"\n"free money";;'),
        ("a.txt", "casino\tgambling\thigh\nfree money\t\t"),
        ("a.txt", "Term; Category; Severity\ncasino; gambling; high\nfree money"),
        (
            "a.csv",
            "Ours,,,\n\nID,Severity,Blocked word,Category\n1,high,casino,gambling\n2,,free money",
        ),
    ],
)
def test_tables(name, saved):
    assert parsed(saved, name) == [("casino", "gambling", "high"), ("free money", None, None)]


@pytest.mark.parametrize(
    "term",
    [
        *"casin* *coin f*ck a** #casino @john $$$ 100% 赌场 カジノ l'été sh!t 18+ term".split(),
        "1,000 dollars",
        "(202) 555-0147",
        "/r/casino",
        "%100",
        "NOW OR NEVER",
        "want more?",
        "+1 (202) 555-0147",
        "https://example.com/a?b=c,d",
        r"/win \d{2,3} (usd|eur)/",
    ],
)
def test_terms_with_signs(term):
    assert parsed(f"{term}\nother")[0] == (term, None, None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("casino,gambling", "several"),
        ("poker, casino, bingo", "several"),
        ("casino | gambling", "several"),
        ("casino: gambling", "several"),
        ("casino     gambling", "several"),
        ("赌场，博彩", "several"),
        ("casino\vpoker", "several"),  # Word's soft line break.
        ('"casino" "poker"', "several"),
        ("casino OR poker", "several"),
        ("casino • poker", "several"),
        ("2. casino", "numbered"),
        ("b) casino", "numbered"),
        ("(2) casino", "numbered"),
        ("/casino/i", "flags"),
        ("casino(s)", "optional letters"),
        ("cas?no", "wildcard"),
        ("casin%", "wildcard"),
        ("casino  # gambling", "comment"),
        ("casino (gambling)", "comment"),
        ('["poker", "casino"]', "JSON"),
        (r"{\rtf1\ansi casino}", "markup"),
        ("<li>casino</li>", "markup"),
        (r"\bcasino\b", "between slashes"),
        ("casin[o0]", "between slashes"),
        ("/casin(o/", "RE2"),
        ("/x*/", "any text"),
        ("4.47701E+11", "spreadsheet"),
        ("\x1b[32mcasino", "control"),
        ("#NAME?", "spreadsheet"),
        ("🎰", "slot machine"),
        ("hot 🍆", "aubergine"),
        ("კაზინო", "georgian"),
        ("x" * 201, "over 200"),
    ],
)
def test_a_row_that_is_not_one_term_is_refused(row, cause):
    with pytest.raises(InputError, match=rf"^terms\.txt, row 3: .*{cause}"):
        parsed(f"first\n\n{row}\nlast")


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        ("casino,poker,bingo", "row 1: its cells"),
        ("casino,poker", "row 1: it is unclear"),
        ("1,casino\n2,poker", "row 1: it is unclear"),
        ("id,name\n1,casino\n2,poker", "row 1: it is unclear"),
        ("category,name\ngambling,casino\nscam,free money", "row 1: it is unclear"),
        ("gambling,casino\ngambling,poker", "row 1: it is unclear"),
        ("term,category\ncasino,poker,gambling", "row 2: it has more cells"),
        ('term,category\n"casino, poker",gambling', "row 2: .*several"),
        ('term,category\n"casino\npoker",gambling', "row 2: .*several"),
        ("term,category\n,casino", "row 2: it has no term"),
        ('term,category\n"casino,gambling\npoker,gambling', "row 2: its quotes"),
        ("casino,gambling\nterm,category\nviagra,drugs", "row 1: it stands above"),
        ("word,phrase\ncasino,free money", "row 1: exactly one"),
        ("category,severity\ngambling,high", "row 1: exactly one"),
    ],
)
def test_an_ambiguous_table_is_refused(saved, fault):
    with pytest.raises(InputError, match=fault):
        parsed(saved, "terms.csv")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(encoding):
    with pytest.raises(InputError, match=r"terms\.txt: it is not UTF-8"):
        parse_terms("café".encode(encoding), "terms.txt")


def test_a_policy_refuses_a_term_that_is_never_read():
    with pytest.raises(OptionError, match="slot machine"):
        Policy(["casino", "🎰"])


def test_categories_reach_a_worker_process():
    policy = Policy(parse_terms(b"casin*,gambling,3\n/po+ker/,cards,1", "terms.csv"))
    matches = pickle.loads(pickle.dumps(policy)).matches("Casinos and pooker")
    assert [(m.rule.category, m.rule.severity) for m in matches] == [
        ("gambling", "3"),
        ("cards", "1"),
    ]


_TERM = st.from_regex(r"[bcdfgéßж]{2,8}( [bcdfg]{2,5})?", fullmatch=True)


@given(
    st.lists(_TERM, min_size=2, max_size=6, unique=True),
    st.permutations(range(3)) | st.none(),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_any_saved_sheet_gives_its_rows(terms, order, delimiter, quoting, newline, encoding):
    rows = [(term, "drugs and more", "high") for term in terms]
    sheet = [("Term", "Category", "Severity"), *rows] if order else rows
    writer = csv.writer(
        saved := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=newline
    )
    writer.writerows([row[column] for column in order or range(3)] for row in sheet)
    read = parse_terms(saved.getvalue().encode(encoding), "terms.csv")
    assert [(term, term.category, term.severity) for term in read] == rows


@given(
    st.lists(st.sampled_from([*",;\t\"'\n\r #*/\\[]().-:1é🎰", "term", "casino"])).map("".join)
    | st.text(),
    st.sampled_from(["terms.txt", "terms.csv"]),
)
def test_any_file_is_refused_by_row_or_gives_terms_that_match_themselves(text, name):
    try:
        terms = parse_terms(text.encode(), name)
    except InputError as error:
        assert ", row " in str(error) or "UTF-8" in str(error)
        return
    for term in terms:
        assert term.startswith("/") or Policy([term]).matches(term)


def test_an_empty_file_beside_other_rules_is_named(tmp_path, plain_clip):
    (tmp_path / "terms.csv").write_text("term,category\n")
    result = run("scan", plain_clip, "--terms", tmp_path / "terms.csv", "--contacts")
    assert result.returncode == 0 and "terms.csv: it holds no terms" in result.stderr
