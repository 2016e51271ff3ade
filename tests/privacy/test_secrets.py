"""All values are invented, and no address is fetched."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.privacy import NOTES, labelled_notes
from brainmail.privacy.secrets import is_secret_address, secrets_in

KEY = "Zr4TbV1cLw8NyH3dPs6FgJ"
SEED = "orbit canvas maple ritual fabric tunnel oyster velvet hazard pencil glory sketch"
PROSE = "The kiln cools overnight, and nobody should open it before the morning. " * 10


@pytest.mark.parametrize(
    ("note", "secrets"),
    [
        ("Wifi password\nplum-gravel-77", ["plum-gravel-77"]),
        ("Wifi password\r\n\r\nmarmalade\r\n", ["marmalade"]),
        ("the password for the cabin is blue heron lake.", ["blue heron lake"]),
        ('the password is "tea and cake", I think', ["tea and cake"]),
        ("İİİ PIN 4821.", ["4821"]),
        ("The garage code is double seven three one.", ["double seven three one"]),
        ("My pin for the new card is 4,821.", ["4,821"]),
        ("cellar safe: left 42, right 17, left 63", ["left 42, right 17, left 63"]),
        ("bank\nthe new one is 6093, same as the old but backwards", ["6093"]),
        ("let yourself in with 8830", ["8830"]),
        ("luggage\nbig one 614, small one 902", ["614", "902"]),
        ("new one for gmail is Tulip.Harbor.92", ["Tulip.Harbor.92"]),
        ("7z a -pOrchid77 tax.7z docs", ["Orchid77"]),
        ("guest wifi\nmossy-stone-path", ["mossy-stone-path"]),
        ("luks: granite pelican waltz umbrella", ["granite pelican waltz umbrella"]),
        ("Emergency codes\nk2m9 x7qa\np4vd 81ne", ["k2m9 x7qa", "p4vd 81ne"]),
        ("PIN 4821, again: PIN 4821", ["4821"]),
        ("482 913 is your verification code", ["482 913"]),
        ("Backup codes\n1. 4821 0937\n2. 5510 2284", ["4821 0937", "5510 2284"]),
        ("jo@example.com / Winter2025!", ["Winter2025!"]),
        ("Visa 4539 1488 0343 6467 cvv 318", ["4539 1488 0343 6467", "318"]),
        (f"Ledger nano\n{SEED}", [SEED]),
        ("暗証番号：４８２１です", ["４８２１"]),
        ("(see https://jo:tulip@nas.example/a).", ["https://jo:tulip@nas.example/a"]),
        ("privnote.com/Zr4TbV1c#Lw8NyH3dP", ["privnote.com/Zr4TbV1c#Lw8NyH3dP"]),
        (f"https://a.example/{'long/' * 80} hotel safe 3094 https://b.example/", ["3094"]),
    ],
)
def test_the_secret_is_given_exactly_as_written(note, secrets):
    assert secrets_in(note) == secrets


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("The door code is 6120 until June.", "6120"),
        ("Bank card PIN 4821 expires soon.", "4821"),
        ("Door code 4824 works after six.", "4824"),
        ("Use code 482913 to sign in.", "482913"),
        ("Password: marmalade", "marmalade"),
        ("jo@example.com / Winter2025!", "Winter2025!"),
        (f"API_KEY={KEY}", KEY),
        (SEED, SEED),
    ],
)
def test_a_secret_is_found_deep_in_a_long_note(line, secret):
    assert secrets_in(f"{PROSE * 50}\n{line}\n{PROSE}") == [secret]


def test_a_long_list_of_codes_is_found_to_its_end():
    codes = [f"{4821 + n} {9370 - n}" for n in range(60)]
    assert secrets_in("Recovery codes\n" + "\n".join(codes)) == codes


@pytest.mark.parametrize(
    "note",
    [
        "",
        "change the bank password",
        "pin the dependency to 3.11",
        "PIN diode",
        "password -      but which",
        "pin 1, 2, 3 and 4 are ground",
        "the phone bill is 1432",
        "lock timeout 5000",
        "login fails with python311",
        "redis: cluster-mode-enabled",
        "luks: resize root partition first",
        "ssh -p 2222 dan@build1",
        "being done in rust-lang/rust#149868.",
        "error code 4821",
        "The password is in the drawer",
        "export API_KEY=<your-api-key>",
        "postgres://user:password@localhost/app",
        "https://a.example/password/4821-ways-to-pick-one",
    ],
)
def test_talk_of_secrets_is_no_secret(note):
    assert secrets_in(note) == []


def test_the_labelled_notes_are_judged_rightly_but_for_a_few():
    notes = labelled_notes(NOTES.with_name("privacy_notes.jsonl"))
    for label in (True, False):
        texts = [text for text, private in notes if private == label]
        wrong = [text for text in texts if bool(secrets_in(text)) != label]
        assert len(wrong) < 0.05 * len(texts), wrong


@pytest.mark.parametrize(
    "url",
    [
        "https://user:password@a.example/",
        f"https://{KEY}@git.example/a/b.git",
        "ftp://jo:tulip@a.example/",
        f"https://a.example/auth/magic?token={KEY}",
        "https://a.example/login?token=abc",
        f"https://a.example/reset-password/{KEY}",
        f"https://a.example/invite/{KEY}",
        f"https://a.example/cb#access_token={KEY}",
        f"https://api.example/v1/weather?q=Oslo&api_key={KEY}",
        f"https://a.example/feed.xml?token={KEY}",
        f"https://a.example/tax.pdf?Expires=1900000000&Signature={KEY}",
        f"https://a.example/tax.pdf?sv=2024&se=2030-01-01&sig={KEY}",
        f"https://a.example/secret/{KEY}",
        f"https://meet.example/j/88210937441?pwd={KEY}",
        "https://teams.example/meet/88210937441?p=Zr4TbV",
        f"https://chat.example/api/webhooks/4821/{KEY}",
        f"https://www.google.com/url?q=https://a.example/login?token%3D{KEY}",
    ],
)
def test_secret_addresses(url):
    assert is_secret_address(url)
    assert secrets_in(f"for later {url} (from Sam)") == [url]


@pytest.mark.parametrize(
    "url",
    [
        "https://jo@a.example/",
        "https://a.example:8080/@jo",
        "https://a.example/login?next=%2Faccount",
        "https://a.example/auth/login.html",
        f"https://news.example/unsubscribe?token={KEY}",
        f"https://paper.example/news/articles/2024-05-01/kilns?accessToken={KEY}",
        f"https://paper.example/content/4821?token={KEY}&sharetype=gift",
        f"https://paper.example/why-kilns-are-back-in-fashion?token={KEY}",
        f"https://docs.google.com/document/d/1{KEY}/edit?usp=sharing&resourcekey=0-{KEY}",
        f"https://books.example/books?id=Zr4TbV1c&sig={KEY}",
        "https://api.example/v1/weather?api_key=YOUR_API_KEY",
        "https://meet.example/j/88210937441",
        "http://[broken",
    ],
)
def test_addresses_that_may_be_passed_on(url):
    assert not is_secret_address(url)


pieces = st.sampled_from(
    [
        "password",
        "PIN",
        "code",
        " is ",
        ": ",
        "\n",
        " ",
        '"',
        "4821",
        KEY,
        "https://",
        "@",
        "İ",
        "は",
    ]
)


@given(st.lists(pieces | st.text(max_size=6)).map("".join))
def test_whatever_is_found_is_a_part_of_the_note(note):
    assert all(secret and secret in note for secret in secrets_in(note))


@pytest.mark.parametrize(
    "note, secrets",
    [
        ("new laptop login is maple syrup tuesday", ["maple syrup tuesday"]),
        ("login for council tax is jo.smith, purple monkey teapot", ["purple monkey teapot"]),
        ("router creds: admin / copper kettle drum", ["copper kettle drum"]),
        ("the login is really slow today", []),
        ("login is broken after the deploy", []),
        ("login: needs rate limiting soon", []),
    ],
)
def test_a_login_may_be_a_string_of_plain_words(note, secrets):
    assert secrets_in(note) == secrets
