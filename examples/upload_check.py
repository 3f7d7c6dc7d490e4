"""Decides what to do with an upload: python examples/upload_check.py UPLOAD TERMS.txt"""

import sys
from pathlib import Path

import vidtext

# Make these once, and share them between requests.
extractor = vidtext.Extractor(threads=1)
options = vidtext.Options(limits=vidtext.Limits(deadline=120))


def decide(upload: bytes, policy: vidtext.Policy) -> str:
    try:
        report = extractor.scan(upload, policy, options, first=True)
    except vidtext.InputError as error:
        return f"refuse: {error}"
    if report.verdict == "flagged":
        finding = report.findings[0]
        return f"reject: {finding.text!r} at {finding.start:.2f} s"
    # Part of an incomplete upload went unread, so a person has to look.
    return "publish" if report.verdict == "clean" else "review"


if __name__ == "__main__":
    terms = vidtext.read_terms(sys.argv[2])
    print(decide(Path(sys.argv[1]).read_bytes(), vidtext.Policy(terms, contacts=True)))
