"""python -m benchmarks.moderation CLIP...: what a long list of terms costs, and what it holds back.

The terms are words and pairs of words from a dictionary, less any that the clips show. So a finding
is a false one, and an incomplete scan sends an innocent clip to review.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Sequence

import wordfreq

import vidtext
from vidtext.moderation.letters import Reading
from vidtext.moderation.policy import Match, Policy
from vidtext.text.folding import fold


class TimedPolicy(Policy):
    """The difference between two whole scans would drown in their noise."""

    seconds = 0.0

    def matches(self, text: str, readings: Sequence[Reading] = ()) -> list[Match]:
        began = time.process_time()
        found = super().matches(text, readings)
        self.seconds += time.process_time() - began
        return found


def terms_not_in(text: str, count: int) -> list[str]:
    rng, shown = random.Random(0), "".join(filter(str.isalpha, fold(text)))
    words = [w for w in wordfreq.top_n_list("en", 150_000)[1000:] if w.isascii() and w.isalpha()]
    words = [word for word in words if len(word) > 3 and word not in shown]
    pairs = [" ".join(rng.sample(words, 2)) for _ in range(count // 5)]
    return rng.sample(words, count - len(pairs)) + pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+")
    parser.add_argument("--terms", type=int, nargs="*", default=[2000, 100_000], metavar="N")
    parser.add_argument("--errors", action="store_true", help="list what is not clean")
    given, extractor, shown = parser.parse_args(), vidtext.Extractor(threads=1), ""
    extractor.load()
    for count in (1, *given.terms):
        terms = terms_not_in(shown, count)
        began = time.process_time()
        policy, loaded = TimedPolicy(terms), time.process_time()
        reports = [extractor.scan(clip, policy) for clip in given.clips]
        rest = time.process_time() - loaded - policy.seconds
        shown = " ".join(report.transcript.text for report in reports if report.transcript)
        print(
            f"{count:,} terms: loading {loaded - began:.2f} CPU s; matching adds "
            f"{policy.seconds / rest:.1%} to {rest:.1f} CPU s; "
            f"{dict(Counter(report.verdict for report in reports))}"
        )
        for report in reports if given.errors else ():
            doubts = [u for u in report.unread if isinstance(u, vidtext.Doubt)]
            if report.verdict != "clean":
                print(
                    f"  {report.name}: found {[(f.text, f.rule) for f in report.findings]}, "
                    f"doubts {[(doubt.text, doubt.rule) for doubt in doubts]}, "
                    f"{len(report.unread) - len(doubts)} unread"
                )


if __name__ == "__main__":
    main()
