"""Contact details in text: plain, disguised, and the numbers and names that are none."""

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.test_policy import shown
from vidtext import Policy


def test_phones_beside_punctuation():
    text = "Tel:5551234567/5557654321 Tel.555-123-4567"
    assert shown(Policy(contacts=True), text) == ["5551234567", "5557654321", "555-123-4567"]


@pytest.mark.parametrize(
    ("kind", "contact"),
    [
        ("url", "https://example.org/p?id=83"),
        ("url", "www.example.com/win"),
        ("url", "bit.ly/a7Xk2"),
        ("url", "EXAMPLE.COM"),
        ("url", "example[.]com"),
        ("url", "example (dot) com/win"),
        ("email", "john[at]example[dot]com"),
        ("email", "help.desk@example.com"),
        ("handle", "@quick_cash99"),
        ("handle", "@小明123"),
        ("phone", "+1 202-555-0147"),
        ("phone", "(415) 555-0119"),
        ("phone", "07700 900123"),
        ("phone", "030/1234567"),
        ("phone", "202/555-0147"),
        ("phone", "06.12.34.56.78"),
        ("phone", "٠٥٠١٢٣٤٥٦٧"),
        ("phone", "+999 0000 0000"),
        ("url", "shop.example.co.za"),
        ("url", "bigwin.today"),
        ("url", "BIGWIN7.TODAY"),
        ("url", "example dot com"),
        ("url", "example dot co dot uk"),
        ("url", "example . com"),
        ("url", "example .com"),
        ("url", "example. com"),
        ("url", "example. co. za"),
        ("url", "example. nl"),
        ("url", "example,com"),
        ("url", "e x a m p l e . c o m"),
        ("url", "ｅｘａｍｐｌｅ．ｃｏｍ"),
        ("url", "t.me/bigwin"),
        ("url", "www . example . com"),
        ("url", "EXAMPLE DOT NET"),
        ("url", "example_dot_com"),
        ("url", "exampledotcom"),
        ("url", "example d0t c0m"),
        ("url", "example punto com"),
        ("url", "e x a m p l e dot c o m"),
        ("url", "t . me / bigwin"),
        ("email", "john@gmail"),
        ("email", "john @ gmail com"),
        ("email", "john@\nexample.com"),
        ("email", "john at example dot com"),
        ("email", "john at gmail.com"),
        ("email", "john @ example . com"),
        ("email", "john (at) example.org"),
        ("email", "j o h n @ e x a m p l e . c o m"),
        ("phone", "2O2-555-O147"),
        ("phone", "２０２－５５５－０１４７"),
        ("phone", "202 555\n0147"),
        ("phone", "+44 20\n7946 0958"),
        ("phone", "two zero two five five five oh one four seven"),
        ("phone", "202 five five five 0147"),
        ("phone", "2 0 2 5 5 5 0 1 4 7"),
        ("phone", "0470/12.34.56"),
        ("phone", "②⓪②⑤⑤⑤⓪①④⑦"),
        ("phone", "202*555*0147"),
        ("phone", "07700_900_123"),
        ("phone", "1-800-GET-CASH"),
        ("cashtag", "$quickcash9"),
        ("wallet", "1A1zP1eP5QGefi2DM\nPTfTL5SLmv7DivfNa"),
        ("wallet", "1BvBMSEYst Wetq TFn5Au4m4GFg7xJaNVN2"),
        ("wallet", "0x71€7656EC7ab88b098defB75 187401 B5f6d8976F"),
        ("wallet", "bc1qw508d6qejxtdg4y5r 3zarvary0c5xw7kv8f3t4"),
        ("wallet", "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"),
        ("wallet", "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"),
        ("wallet", "0x5aAeb6053F5aAeb6053F5aAeb6053F5aAeb6053F"),
    ],
)
def test_contacts(kind, contact):
    text = f"Reach {contact}."
    assert [(m.kind, text[m.start : m.stop]) for m in Policy(contacts=True).matches(text)] == [
        (kind, contact)
    ]


@pytest.mark.parametrize(
    ("text", "contacts"),
    [
        ("-john@example.com", ["john@example.com"]),
        ("-example.com", ["example.com"]),
        ("IG@john_doe", ["@john_doe"]),
        ("Call2025550147", ["2025550147"]),
        ("WhatsApp2025550147", ["2025550147"]),
        ("Go to...example.com", ["example.com"]),
        ("2025550147,2025550148", ["2025550147", "2025550148"]),
        ("Telegram: bigwin", ["bigwin"]),
        ("kik me at big_win ok", ["big_win"]),
        ("Discord: win#1234", ["win#1234"]),
        ("Venmo bigwin-22", ["bigwin-22"]),
        ("Signal: bigwin.01", ["bigwin.01"]),
        ("LINE ID bigwin today", ["bigwin"]),
        ("加微信bigwin88了解", ["bigwin88"]),
        ("Cash App Sbigwin7", ["Sbigwin7"]),
        ("example.com.Thanks", ["example.com"]),
        ("2025550147\n2025550148", ["2025550147", "2025550148"]),
        ("Call\n202\n555\n0147", ["202\n555\n0147"]),
        ("문의는01012345678로", ["01012345678"]),
        ("电话82822953", ["82822953"]),
        ("发邮件给jo@example.org或0800 555 111に", ["jo@example.org", "0800 555 111"]),
        ("202-555-0147x12", ["202-555-0147"]),
        ("请访问example.com或电话13812345678了解", ["example.com", "13812345678"]),
    ],
)
def test_contacts_with_no_space_around_them(text, contacts):
    assert shown(Policy(contacts=True), text) == contacts


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-17",
        "17.05.2024 12:30",
        "1939-1945",
        "$1,250,000",
        "1.000.000",
        "3.14159265",
        "at 6:15 @ home",
        "Stop.It hurts",
        "e.g. this",
        "10 000 000",
        "17/05/2024",
        "05/2024 100",
        "1234567,89",
        "3,14159265",
        "Order AB2025550147",
        "Recall2025550147",
        "big@ss p@ss_word",
        "a full stop (.) in it",
        "Chrome 120.0.6099.109",
        "kernel 5.15.0.1042",
        "Order number: 2025550147",
        "Invoice #2025550147",
        "Tracking ID 202 555 0147",
        "ISBN 0-306-40615-2",
        "978-3-16-148410-0",
        "9783161484100",
        "4 006381 333931",
        "9400 1000 0000 0000 0000 00",
        "Order confirmed: 2025550147",
        "2025 01 02",
        "Route 66 1926-1985",
        "1920*1080*60",
        "Signal: weak",
        "the dotcom bubble",
        "1080p60 H264 AAC2 x265HEVC10bit",
        "4 812 337 views",
        "SCORE 20255501",
        "1200\n1350\n1475",
        "2019\n2020\n2021",
        "0 100 200 300 400",
        "one two three four five six seven eight",
        "the dot com bubble",
        "a red dot in the sky",
        "a polka dot top",
        "It was late. Now go",
        "I tried.So did you",
        "WE TRIED.NOW YOU",
        "Fala. com ele",
        "wait . . . no",
        "wait. no",
        "open at 9 a.m. pt",
        "README.md and main.py",
        "holiday.mov",
        "os.name",
        "user.save()",
        "10.am",
        "2012年10月13日",
        "2017年有379800人口",
        "Telegram: what we know",
        "Instagram is down",
        "the line was long",
        "only $25",
        "AbstractSingletonProxyFactoryBean2",
        "meet at noon. Come early",
        "Washington, DC 20500-0003",
    ],
)
def test_not_contacts(text):
    assert not Policy(contacts=True).matches(text)


def test_every_countrys_ending():
    policy, lacking = Policy(contacts=True), {"bl", "bq", "eh", "mf", "ta", "xk"}
    for ending in {region.lower() for region in phonenumbers.SUPPORTED_REGIONS} - lacking:
        for host in (f"winmore.{ending}", f"WINMORE.{ending.upper()}", f"winmore.co.{ending}"):
            assert shown(policy, f"see {host} now") == [host]


@pytest.mark.parametrize("form", ["INTERNATIONAL", "NATIONAL"])
def test_every_countrys_mobile_number(form):
    policy, style = Policy(contacts=True), getattr(phonenumbers.PhoneNumberFormat, form)
    for region in phonenumbers.SUPPORTED_REGIONS:
        number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        if number and len(str(number.national_number)) > 7:
            text = phonenumbers.format_number(number, style)
            assert shown(policy, f"call {text} now") == [text]


def test_an_allowed_contact_in_another_spelling():
    policy = Policy(allow=["+44 20 7946 0958", "example.com", "@ourshop"], contacts=True)
    assert not policy.matches("020 7946 0958 or example dot com or Telegram: ourshop")
    assert shown(policy, "+33 20 7946 0958 or 020 7946 0959") == [
        "+33 20 7946 0958",
        "020 7946 0959",
    ]


@given(
    st.lists(st.sampled_from([*"0 1 202 555 . @ $ + - ( ５ ㎡ a com dot at".split(), " ", "\n"]))
)
def test_contacts_lie_within_any_text(parts):
    text = "".join(parts)
    assert all(0 <= m.start < m.stop <= len(text) for m in Policy(contacts=True).matches(text))
