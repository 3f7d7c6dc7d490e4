import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image, ImageDraw, ImageFont

from tests.support import DEJAVU, line, run, transcript
from vidtext import Problem, Unread, Word
from vidtext.formats import registry
from vidtext.formats.editing import columns
from vidtext.results import Waypoint


def row(text, left, top, start=0, end=5, size=0.04, role="other", **more):
    """A line whose letters are all 0.3 of its height wide."""

    def box(first, last):
        edges = [left + 0.3 * size * columns(text[:at]) for at in (first, last)]
        return edges[0], top, edges[1], top + size

    words = tuple(Word(m[0], start, end, 0.9, box(*m.span())) for m in re.finditer(r"\S+", text))
    return replace(line(text, start, end, box(0, len(text)), role, **more), words=words)


def title(text, start=0, end=5):
    return row(text, 0.1, 0.08, start, end, 0.08)


def notes(*lines, **more):
    return registry.render(transcript(*lines, **more), "md").removeprefix("# clip.mp4\n\n")


def test_builds_merge_and_slides_part():
    assert notes(
        title("Plans", 0, 6),
        row("• Buy milk", 0.1, 0.3, 1, 6),
        row("- the cold kind", 0.15, 0.38, 2, 6),
        row("• Go home", 0.1, 0.46, 3, 6),
        title("Results", 5.6, 12),  # It dissolves in.
        row("1. Got milk", 0.1, 0.3, 5.6, 9),
        row("2. Got lost", 0.1, 0.38, 5.6, 9),
        row("Nothing else to say", 0.1, 0.3, 9, 12),
    ) == (
        "## Plans (00:00)\n\n- Buy milk\n    - the cold kind\n- Go home\n\n"
        "## Results (00:05)\n\n1. Got milk\n2. Got lost\n\n"
        "## Results (00:09)\n\nNothing else to say\n"
    )


def test_a_blend_of_two_slides_does_not_mix_them():
    first = title("One", 0, 4.3), row("Apples and pears", 0.1, 0.3, 0, 4.3)
    second = title("Two", 4.3, 8), row("Bread", 0.6, 0.5, 4, 8)
    blend = row("Appls and pears", 0.1, 0.3, 4.1, 4.3)
    assert notes(*first, blend, *second) == (
        "## One (00:00)\n\nApples and pears\n\n## Two (00:04)\n\nBread\n"
    )


def test_prose_around_a_list_is_no_item():
    texts = ["Do this:", "1. Mix", "2. Bake", "It takes an hour."]
    rows = [row(text, 0.1, 0.3 + 0.06 * n) for n, text in enumerate(texts)]
    assert notes(*rows).endswith("Do this:\n\n1. Mix\n2. Bake\n\nIt takes an hour.\n")


def test_slides_that_differ_in_a_number_lose_nothing():
    assert re.findall(
        "20..", notes(row("Sales in 2023", 0.1, 0.3, 0, 2), row("Sales in 2024", 0.1, 0.3, 2, 4))
    ) == ["2023", "2024"]


@pytest.mark.parametrize(
    ("second", "sections"),
    [
        ("Which cache is the largest?", 2),
        ("Which cache is", 2),
        ("Which cache is the fastest? Why?", 1),
        ("Which cache is the fastesl?", 1),
    ],
)
def test_a_reworded_slide_is_another_but_a_typed_or_misread_one_is_not(second, sections):
    first = row("Which cache is the fastest?", 0.1, 0.3, 0, 2)
    assert notes(title("Quiz"), first, row(second, 0.1, 0.3, 2)).count("## ") == sections


def test_a_row_whose_bullet_was_not_read_is_not_joined_to_the_one_above():
    rendered = notes(row("• Reads are much faster", 0.1, 0.3), row("Memory use falls", 0.104, 0.36))
    assert "faster\n" in rendered


def test_a_greater_than_sign_stays_with_its_amount():
    assert "\\> 90% are hits" in notes(row("• Mix", 0.1, 0.3), row("> 90% are hits", 0.1, 0.36))


def test_a_slide_that_comes_back_is_listed_once():
    slides = [title(text, 3 * n, 3 * n + 3) for n, text in enumerate(["One", "Two", "One"])]
    slides.append(row("3", 0.95, 0.95, 6, 9, 0.02, "subtitle"))
    assert notes(*slides) == "## One (00:00, 00:06)\n\n## Two (00:03)\n"


def test_columns_and_wrapped_rows():
    left, right = ["Cats sleep for most of", "the day."], ["犬は毎日散歩に行きた", "がります。"]
    rows = [
        row(text, x, 0.3 + 0.06 * n)
        for x, column in ((0.1, left), (0.6, right))
        for n, text in enumerate(column)
    ]
    assert notes(title("Pets"), *rows) == (
        "## Pets (00:00)\n\nCats sleep for most of the day.\n\n犬は毎日散歩に行きたがります。\n"
    )


def test_code_keeps_its_indentation():
    code = ["def area(r):", "    if r < 0:", "        raise Bad(r)", "", "    return pi * r * r"]
    rows = [
        row(text.strip(), 0.1 + 0.012 * (len(text) - len(text.strip())), 0.3 + 0.05 * n)
        for n, text in enumerate(code)
        if text
    ]
    assert notes(title("Code"), *rows) == "## Code (00:00)\n\n```\n" + "\n".join(code) + "\n```\n"


def test_code_loses_the_spaces_that_the_reader_added():
    first, second = row("self.x = f(1)", 0.1, 0.3), row("self.y = g(2)", 0.1, 0.35)
    left, top, right, bottom = first.words[0].box
    split = [
        ("self", (left, top, left + 0.046, bottom)),
        (".x", (left + 0.052, top, right - 0.002, bottom)),
    ]
    words = (*(Word(text, 0, 5, 0.9, box) for text, box in split), *first.words[1:])
    assert "\nself.x = f(1)\n" in notes(replace(first, text="self .x = f(1)", words=words), second)
    assert "\nself x = f(1)\n" in notes(
        replace(
            first, text="self x = f(1)", words=(words[0], replace(words[1], text="x"), *words[2:])
        ),
        second,
    )


def test_a_misread_row_stays_in_its_listing():
    first, last = row("x = f(100)", 0.1, 0.3), row("y = g(200)", 0.1, 0.4)
    short = replace(row("__name__", 0.1, 0.35), text="name")
    assert "\nx = f(100)\nname\ny = g(200)\n" in notes(first, short, last)


def test_a_last_bullet_that_passes_for_a_subtitle_is_a_bullet():
    bullets = row("• Mix", 0.1, 0.75), row("• Bake", 0.1, 0.81, 2, role="subtitle")
    assert notes(*bullets).endswith("- Mix\n- Bake\n")


def test_a_table_keeps_its_empty_cells():
    table = [("", "Free", "Team"), ("Users", "1", "10"), ("Help", "", "Phone"), ("Disk", "2", "50")]
    cells = [(c, x, y) for y, r in enumerate(table) for x, c in enumerate(r) if c]
    written = notes(*(row(c, 0.1 + 0.3 * x, 0.3 + 0.1 * y) for c, x, y in cells))
    assert all(f"| {' | '.join(r)} |" in written for r in table)


@pytest.mark.parametrize("degrees", [-6, 6])
def test_a_tilted_photo_of_a_table_keeps_its_pairs(extractor, degrees):
    menu = {"Double espresso": "2.50", "Large flat white": "3.40", "Pot of green tea": "2.80"}
    photo, font = Image.new("RGB", (800, 500), "white"), ImageFont.truetype(DEJAVU, 26)
    for y, pair in enumerate(menu.items()):
        for x, text in enumerate(pair):
            ImageDraw.Draw(photo).text((100 + 520 * x, 160 + 56 * y), text, "black", font)
    tilted = photo.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    written = registry.render(extractor.extract(np.asarray(tilted)[None], fps=1), "md")
    assert all(f"| {item} | {price} |" in written for item, price in menu.items())


def test_lettered_items_are_a_list_of_their_own():
    items = "1. Collect the data", "a) Ask for consent", "b) Remove names"
    rows = [row(text, 0.15 if n else 0.1, 0.3 + 0.06 * n) for n, text in enumerate(items)]
    assert notes(*rows).endswith("data\n    - a) Ask for consent\n    - b) Remove names\n")


def test_a_table_keeps_its_rows():
    table = [("City", "People"), ("Oslo", "700,000"), ("Bergen", "290,000")]
    cells = [
        row(c, 0.1 + 0.3 * x, 0.3 + 0.1 * y) for y, r in enumerate(table) for x, c in enumerate(r)
    ]
    assert "| City | People |\n| --- | --- |\n| Oslo | 700,000 |\n" in notes(*cells)


@pytest.mark.parametrize("smoothly", [True, False])
def test_a_scrolled_page_reads_once_between_its_header_and_footer(smoothly):
    page, lines = [f"this is row {n} of the page." for n in range(30)], []
    for n, text in enumerate(page):
        if smoothly:  # A row a second.
            start, end = max(n - 9, 0), min(n + 1, 21)
            ends = [row(text, 0.1, 0.15 + 0.07 * (n - time)).box for time in (start, end)]
            path = Waypoint(start, ends[0]), Waypoint(end, ends[1])
            lines.append(row(text, 0.1, 0.5, start, end, path=path))
        else:  # In jumps, and partly back.
            lines += [
                row(text, 0.1, 0.15 + 0.07 * (n - first), 3 * step, 3 * step + 3)
                for step, first in enumerate([0, 5, 10, 7, 14, 20, 16])
                if first <= n < first + 10
            ]
    rendered = notes(row("Header", 0.1, 0.02, 0, 21), row("Footer", 0.1, 0.93, 0, 21), *lines)
    assert re.findall("Header|Footer|this .*?page.", rendered) == ["Header", *page, "Footer"]
    assert rendered.count("## ") == 1


def test_a_row_cut_by_the_edge_stays_in_its_paragraph():
    def scrolled(text, top):
        rest, end = row(text, 0.1, top).box, row(text, 0.1, top - 0.5).box
        rest = *rest[:3], min(rest[3], 1)
        return row(text, 0.1, top, path=(Waypoint(0, rest), Waypoint(2, rest), Waypoint(5, end)))

    rows = scrolled("The tide comes in twice", 0.94), scrolled("every day.", 0.99)
    assert "The tide comes in twice every day." in notes(*rows)


def test_a_ticker_is_quoted_but_not_a_row_that_scrolls_there_and_back():
    def moving(text, *places):
        path = tuple(Waypoint(2.5 * n, row(text, *place).box) for n, place in enumerate(places))
        return row(text, *places[1], role="scrolling", path=path)

    page = moving("Page", (0.1, 0.6), (0.1, 0.3), (0.1, 0.6))
    ticker = moving("News", (0.9, 0.9), (0.5, 0.9), (0.1, 0.9))
    assert notes(page, ticker) == "## Page (00:00)\n\n> News\n"


def test_subtitles_logos_and_gaps_begin_no_section():
    assert notes(
        title("One", 0, 4),
        title("Two", 4, 8),
        row("ACME", 0.9, 0.02, 0, 8, role="watermark"),
        line("Hello and", 1, 2),
        line("welcome.", 2, 3),
        unread=(Unread(5, 6, (0, 0, 1, 1)),),
        problems=(Problem("interrupted", 8),),
    ) == (
        "**Incomplete from 00:08:** interrupted\n\nOn every screen: ACME\n\n"
        "## One (00:00)\n\n> Hello and welcome.\n\n"
        "## Two (00:04)\n\n*Some text here could not be read.*\n"
    )


MARKUP = "<img src=x> ![a](b) [c]: `` ``` * _ # | --- === 1. &lt; a(b); ~~ \\ > + word".split()
ROWS = st.builds(
    row,
    st.lists(st.sampled_from(MARKUP), min_size=1, max_size=5).map(" ".join),
    *[st.sampled_from([0, 0.1, 0.15, 0.2, 0.6])] * 2,
    st.integers(0, 2),
    st.integers(2, 4),
    st.sampled_from([0, 0.04, 0.08]),
    st.sampled_from(registry.ROLES),
)


@settings(max_examples=150)
@given(st.lists(ROWS, max_size=8))
def test_text_stays_text(lines):
    page = MarkdownIt("js-default", {"html": True}).render(notes(*lines))
    allowed = "h2 h3 p br ul ol li pre code blockquote table thead tbody tr th td".split()
    assert set(re.findall(r"<(\w+)", page)) <= set(allowed)


def test_pictures_lie_beside_the_notes_and_show_only_the_region(plain_clip, tmp_path):
    def shapes():
        links = re.findall(r"!\[.*\]\((.*)\)", (tmp_path / "my notes.md").read_text())
        files = sorted((tmp_path / "my notes.pictures").glob("screen*"))
        assert links == [f"my%20notes.pictures/{file.name}" for file in files]
        return {np.asarray(Image.open(file)).shape for file in files}

    run("extract", plain_clip, "--out", tmp_path / "my notes.md")
    assert shapes() == {(360, 640, 3)}
    (tmp_path / "my notes.pictures/mine.jpg").touch()
    run("extract", plain_clip, "--out", tmp_path / "my notes.md", "--region", "0,0.75,1,1")
    assert shapes() == {(90, 640, 3)} and (tmp_path / "my notes.pictures/mine.jpg").exists()


def test_an_edited_cell_has_its_last_value():
    cells = [["Item", "Qty", "Total"], ["Apples", "12", "480"], ["Plums", "20", "600"]]
    lines = [
        row(text, 0.1 + 0.25 * x, 0.2 + 0.1 * y, end=2 if text == "12" else 5)
        for y, texts in enumerate(cells)
        for x, text in enumerate(texts)
    ]
    table = notes(*lines, row("150", 0.35, 0.3, start=2))
    assert "| Apples | 150 | 480 |\n| Plums" in table and "12" not in table


def test_a_bullet_that_flies_in_stands_where_it_lands():
    landed, below = row("• First point", 0.1, 0.3, 0.5), row("• First point", 0.1, 0.9)
    path = Waypoint(0.5, below.box), Waypoint(1, landed.box), Waypoint(5, landed.box)
    text = notes(title("Plans"), replace(landed, path=path), row("• Second point", 0.1, 0.4, 2))
    assert text.index("First") < text.index("Second")


def test_a_table_whose_numbers_all_change_is_another_screen():
    names = [row(f"Mooring for a boat of class {n}", 0.1, 0.2 + 0.1 * n) for n in range(6)]
    prices = [
        row(f"${price + 7 * n}", 0.7, 0.2 + 0.1 * n, start, start + 2.5)
        for start, price in ((0, 12), (2.5, 840))
        for n in range(6)
    ]
    text = notes(*names, *prices)
    assert text.count("## ") == 2 and all(line.text in text for line in prices)
