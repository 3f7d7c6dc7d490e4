"""Regular expressions in policies, run by RE2, whose time is linear in the text."""

import re
from collections.abc import Iterator
from typing import Any

import re2

from vidtext.errors import OptionError
from vidtext.text.folding import fold_character


def compile_pattern(term: str) -> Any:
    """Compile a term of the form /expression/."""
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        pattern = re2.compile(term[1:-1], options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise OptionError(f"{term} is not an RE2 regular expression: {cause}") from None
    if pattern.search(""):
        raise OptionError(f"{term} would match any text, even none")
    return pattern


class PatternMatcher:
    def __init__(self, terms: list[str]) -> None:
        self._patterns = {term: compile_pattern(term) for term in terms}

    def __reduce__(self) -> tuple[Any, ...]:
        return PatternMatcher, (list(self._patterns),)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yield each term with the start and stop of a match, in the text as shown or folded."""
        if not self._patterns:
            return
        shown = re.sub("[\n\ud800-\udfff]", " ", text)
        parts = list(map(fold_character, shown))
        folded, origins = "".join(parts), [i for i, part in enumerate(parts) for _ in part]
        for term, pattern in self._patterns.items():
            spans = [match.span() for match in pattern.finditer(shown) if match.group()]
            if not shown.isascii():
                spans += [
                    (origins[match.start()], origins[match.end() - 1] + 1)
                    for match in pattern.finditer(folded)
                    if match.group()
                ]
            reached = 0
            for start, stop in sorted(spans):
                start += len(shown[start:stop]) - len(shown[start:stop].lstrip())
                stop = start + len(shown[start:stop].rstrip())
                if reached <= start < stop:
                    reached = stop
                    yield term, start, stop
