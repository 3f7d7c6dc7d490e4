"""The options that make up a policy, for every command that takes one."""

import argparse
from typing import TYPE_CHECKING

import vidtext
from vidtext.errors import OptionError

if TYPE_CHECKING:
    from vidtext.moderation.policy import Policy


def add_policy_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("policy").add_argument
    add(
        "--terms",
        action="append",
        default=[],
        metavar="FILE",
        help="terms and phrases to flag: one to a row, or a CSV or TSV table",
    )
    add(
        "--allow",
        action="append",
        default=[],
        metavar="FILE",
        help="phrases and contact details never to flag",
    )
    add(
        "--contacts",
        action="store_true",
        help="flag URLs, e-mail addresses, phone numbers and handles",
    )
    add("--fuzzy", action="store_true", help="allow one wrong letter in terms of six or more")


def asks_for_policy(given: argparse.Namespace) -> bool:
    return bool(given.terms or given.contacts or given.allow)


def policy_from(given: argparse.Namespace) -> "Policy":
    terms, allow = (
        [term for path in paths for term in vidtext.read_terms(path)]
        for paths in (given.terms, given.allow)
    )
    if not terms and not given.contacts:
        raise OptionError(
            f"{given.terms[0]}: it holds no terms"
            if given.terms
            else "give --terms FILE, --contacts or both"
        )
    return vidtext.Policy(terms, allow, given.contacts, given.fuzzy)
