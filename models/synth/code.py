"""Rows of source code and terminal output."""

import random
import re
import string
import sysconfig
from functools import cache
from pathlib import Path

from models.synth.lexicon import Lexicon

# W is a word, V a letter, Z a word in camel case, N a number and H a hexadecimal digit.
_TEMPLATES = [
    *"$ W -W --W=N | W;W@W:~/W$ W ./W.W;W W && W `W`;drwxr-xr-x N W W N;[N:N:N] W: W".split(";"),
    *"./W/W_W.py:N: W|C:\\W\\W> W|0xHHHH HHHHHHH|>>> W[N] * N|# W `W_W` W|[====>  ] N%".split("|"),
    *[
        "const W = (W) => {",
        "W.W(W[0]);",
        "if (W != N || !W) {",
        "} else {",
        "for (i = 0; i < N; i++)",
    ],
    *[
        '<W W="W">W</W>',
        '{"W": N, "W": [N]},',
        "W: #HHHHHH;",
        "int *W = &W->W;",
        "x = N",
        "W_W = {}",
    ],
    *["use W::W::Z;", "std::W::W(W)", "W.W().W(Z);", "W!(W, W);", "// W W: W", "/* W */", "Z::W"],
    *["fn W(W: &Z) -> Z {", "W.W.W = new Z();", "\\n\\xHH[N;Nm", "W:W;W:N,N", "W/W.W:N:N", "W.W_W"],
    *["| W | N | W |", "${W} ~/.W", "^[a-z]+\\.W$", "W::W<W>()", "i += 1", "__W__", "});", "a | b"],
    *["V = V + N", "W._V = V", "W(V, V)", "V == V", "__W__ = []", "__W__ == W", "for _ in V:"],
]


def row(lexicon: Lexicon, length: int, rng: random.Random) -> list[str]:
    def fill(slot: re.Match[str]) -> str:
        if slot[0] == "W":
            return lexicon.word("en", rng)[:7]
        if slot[0] == "V":
            return rng.choice("xxxyyijknabcsvwz")
        if slot[0] == "Z":
            return "".join(lexicon.word("en", rng)[:6].capitalize() for _ in range(2))
        return (
            rng.choice(string.hexdigits[:16]) if slot[0] == "H" else str(int(300 ** rng.random()))
        )

    if rng.random() < 0.55:
        text = re.sub("[WVZNH]", fill, rng.choice(_TEMPLATES))
    else:
        text = rng.choice(_python_lines())
    if rng.random() < 0.1:
        text = rng.choice(["// ", "# ", "-- ", ""]) + rng.choice(lexicon.sentences("en") or [text])
    count = length + 4
    start = rng.randint(0, max(len(text) - count, 0))
    return text[start : start + count].split() or ["}"]


@cache
def _python_lines() -> list[str]:
    """Return lines of Python's own library, which every machine that trains has."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = (line.strip() for p in paths for line in p.read_text("latin-1").splitlines())
    return sorted(
        {
            line
            for line in lines
            if re.fullmatch("[ -~]+", line)
            and re.search(r"[=\[{_|*`]", line)
            and not re.search(r"(.)\1{4}", line)
        }
    )
