"""Prints an alert when a term is shown: python examples/live_alert.py rtsp://HOST/PATH TERM..."""

import sys

import vidtext

if __name__ == "__main__":
    for event in vidtext.Extractor().watch(sys.argv[1], policy=vidtext.Policy(sys.argv[2:])):
        if event.finding:
            print(f"ALERT {event.finding.text!r}", flush=True)
        elif event.unread:
            print("UNREAD text was shown", flush=True)
        elif event.gap:
            print(f"BLIND {event.gap.reason}", flush=True)
