"""python -m benchmarks.moderation CLIP...: what a long list of terms costs, and what it holds back.

The terms are words and pairs of words from a dictionary, less any that the clips show. So every
finding is a false one, and every doubt sends an innocent clip to review.
"""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import wordfreq

import vidtext
from vidtext.moderation.checks import with_settled_findings
from vidtext.text.folding import fold

_Result = TypeVar("_Result")


def timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def terms_not_in(text: str, count: int) -> list[str]:
    rng, shown = random.Random(0), "".join(filter(str.isalpha, fold(text)))
    words = [w for w in wordfreq.top_n_list("en", 150_000)[1000:] if w.isascii() and w.isalpha()]
    words = [word for word in words if len(word) > 3 and word not in shown]
    pairs = [" ".join(rng.sample(words, 2)) for _ in range(count // 5)]
    return rng.sample(words, count - len(pairs)) + pairs


def check(transcript: vidtext.Transcript, policy: vidtext.Policy) -> list[vidtext.Event]:
    ended = sorted(transcript.lines, key=lambda line: line.end)
    return list(with_settled_findings((vidtext.Event("ended", line) for line in ended), policy))


def main(clips: list[str]) -> None:
    extractor = vidtext.Extractor(threads=1)
    extractor.load()
    # The clips are read once: the difference between two whole scans would drown in their noise.
    scans = [timed(partial(extractor.scan, clip, vidtext.Policy(["casino"]))) for clip in clips]
    transcripts = [report.transcript for report, _ in scans if report.transcript]
    scanning = sum(seconds for _, seconds in scans)
    print(f"scanning with one term: {scanning:.2f} CPU s")
    for count in (1, 2000, 100_000):
        terms = terms_not_in(" ".join(transcript.text for transcript in transcripts), count)
        policy, loading = timed(partial(vidtext.Policy, terms))
        checks = [timed(partial(check, transcript, policy)) for transcript in transcripts]
        matching = sum(seconds for _, seconds in checks)
        flagged = sum(any(event.finding for event in events) for events, _ in checks)
        doubted = sum(any(event.unread for event in events) for events, _ in checks)
        print(
            f"{count:,} terms: loading {loading:.2f} s, matching {matching:.2f} s "
            f"({matching / scanning:.1%} of the scan); of {len(clips)} clips, {flagged} flagged "
            f"and {doubted} with a doubt"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
