"""The regular forms of a word. Queries are expanded with them, so no library stores a stem."""

import re

_SHORTEST_STEM = 3
_ENGLISH = re.compile(r"[a-z]+")
# Not those that spell another word without their apostrophe, as "we'll" and "he'll" do.
_CONTRACTIONS = """
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't
weren't won't wouldn't i'm i've you're you've you'll you'd he's she's it's it'll we've they're
they've they'll they'd that's there's what's who's could've should've would've
""".split()
_PARTS = {word.replace("'", ""): tuple(word.split("'")) for word in _CONTRACTIONS}
# The endings of nouns and adjectives, folded, so that й is и.
_RUSSIAN = "ами ями ого ому ыми ах ях ам ям ов ев ом ем ои еи ая ое ые ыи ии ия ию ую ых".split()
_RUSSIAN += "а я у ю ы и е о ь".split()


def forms_of(word: str) -> set[str]:
    """Return the other forms of a folded word: English plurals and tenses, and Russian cases."""
    if _ENGLISH.fullmatch(word):
        bases = {word} | {base for base in _guesses(word) if word in _inflected(base)}
        return {form for base in bases for form in (base, *_inflected(base))} - {word}
    if re.fullmatch("[а-я]{4,}", word):
        stems = (word.removesuffix(ending) for ending in _RUSSIAN if word.endswith(ending))
        stem = next((stem for stem in stems if len(stem) >= _SHORTEST_STEM), word)
        return {stem + ending for ending in ("", *_RUSSIAN)} - {word}
    return set()


def other_contraction(words: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return "don", "t" for "dont", and the other way round. People leave the apostrophe out."""
    words = tuple(map(str.lower, words))
    parts = _PARTS.get(joined := "".join(words))
    return parts if len(words) == 1 else (joined,) if words == parts else None


def _guesses(word: str) -> list[str]:
    return [word[:-cut] + ending for cut in range(1, 5) for ending in ("", "e", "y")]


def _inflected(base: str) -> list[str]:
    if len(base) < _SHORTEST_STEM or not re.search("[aeiouy].|^...", base.removesuffix("e")):
        return []
    if re.search("[^aeiou]y$", base):
        return [base[:-1] + "ies", base[:-1] + "ied", base + "ing"]
    plurals = (
        ["es"] if re.search("(s|x|z|ch|sh)$", base) else ["s", "es"] if base[-1] == "o" else ["s"]
    )
    stems = [base[:-1] if re.search("[^e]e$", base) else base]
    if re.search("[^aeiou][aeiou][^aeiouwxy]$", base):
        # One syllable always doubles, which keeps "caring" from "car"; longer words may.
        is_short = len(re.findall("[aeiouy]+", base)) == 1
        stems = [base + base[-1], *([] if is_short else stems)]
    if base.endswith("ee"):
        return [base + "s", base + "d", base + "ing"]
    return [base + ending for ending in plurals] + [s + e for s in stems for e in ("ed", "ing")]
