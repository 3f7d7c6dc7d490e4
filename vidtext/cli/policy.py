"""The options that make up a policy, for every command that takes one."""

import argparse
from typing import TYPE_CHECKING

import vidtext
from vidtext.cli import arguments
from vidtext.cli.terminal import say
from vidtext.errors import OptionError

if TYPE_CHECKING:
    from vidtext.moderation.policy import Policy


def add_policy_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("policy").add_argument
    add(
        "--terms",
        action="append",
        default=[],
        type=arguments.path,
        metavar="FILE",
        help="terms and phrases to flag: one to a row, or a CSV or TSV table",
    )
    add(
        "--allow",
        action="append",
        default=[],
        type=arguments.path,
        metavar="FILE",
        help="phrases and contact details never to flag",
    )
    add(
        "--contacts",
        action="store_true",
        help="flag addresses, phone numbers, handles, cashtags and wallets",
    )
    add("--fuzzy", action="store_true", help="allow one wrong letter in terms of six or more")
    add(
        "--classifier",
        action="append",
        default=[],
        metavar="NAME",
        help="a Hugging Face text classifier: its id or folder (needs vidtext[classifiers])",
    )
    add(
        "--threshold",
        action="append",
        default=[],
        type=_threshold,
        metavar="[LABEL=]SCORE",
        help="flag classifiers' scores over this (default: 0.5); with labels, only those",
    )


def _threshold(text: str) -> tuple[str, float]:
    label, _, score = text.rpartition("=")
    try:
        return label.strip(), float(score)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 0.8 or toxic=0.8") from None


def asks_for_policy(given: argparse.Namespace) -> bool:
    return bool(given.terms or given.contacts or given.allow or given.classifier or given.threshold)


def policy_from(given: argparse.Namespace) -> Policy:
    by_file = {path: vidtext.read_terms(path) for path in dict.fromkeys(given.terms + given.allow)}
    terms, allow = (
        [term for path in paths for term in by_file[path]] for paths in (given.terms, given.allow)
    )
    if not (terms or given.contacts or given.classifier):
        raise OptionError(
            f"{given.terms[0]}: it holds no terms"
            if given.terms
            else "give --terms FILE, --contacts or --classifier NAME"
        )
    for path in given.terms:
        if not by_file[path]:  # As a failed export leaves it.
            say(f"{path}: it holds no terms; only the rest of the policy is checked")
    by_label = dict(given.threshold)
    if by_label and not given.classifier:
        raise OptionError("--threshold needs --classifier")
    if "" in by_label and len(by_label) > 1:
        raise OptionError("give --threshold once for all labels, or once for each label to flag")
    threshold = by_label.get("", by_label or 0.5)
    classifiers = map(vidtext.TextClassifier, given.classifier)
    return vidtext.Policy(terms, allow, given.contacts, given.fuzzy, classifiers, threshold)
