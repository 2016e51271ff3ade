"""What a secret looks like by itself, whatever is written around it."""

import re
from collections.abc import Iterator
from functools import cache

from brainmail.text.sentences import UNSPACED, data_file, stop_words
from brainmail.text.urls import looks_random

TextSpan = tuple[int, int]

# A word, or several groups that make one value: "482 913", "QQ 12 34 56 C", "jbsw y3dp ehpk 3pxp".
WORD = re.compile(
    r"(?=[A-Z ]{0,18}\d)[A-Z\d]{4,5}(?: [A-Z\d]{4,5}){3,15}\b(?! \d{2,3}\b)"
    r"|(?:(?:[A-Z]{2} )?\d{1,6}(?: \d{2,6}){1,11}(?: [A-D])?|\d(?: \d){3,7})(?![\w/-]|[.:,]\d)"
    r"|(?=[a-zA-Z]{0,3}\d)(?:[^\W_]{4}(?<!\d{4}) ){1,15}?"
    r"(?=[a-zA-Z]{0,3}\d)[^\W_]{4}(?<!\d{4})(?=,|[ \r]*(?:\n|\Z))"
    r"|(?=[a-z ]{0,18}[2-7])[a-z2-7]{4}(?: [a-z2-7]{4}){3,15}\b"
    r"|[^\s\"'`“”„‘’«»;,:=|\u3000-\u9fff]+(?:[,'’:][^\s\"'`;,:=\u3000-\u9fff]+)*(?:=+(?!\S))?"
)
_ODD = re.compile(r"[\d!@#$%^&*+]|(?<![\w-])[\w-]{11}")
_PRIVATE_KEY = re.compile(
    r"(?:-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----|PuTTY-User-Key-File-\d: \S{1,40})"
    r"(?:\s|\\n){1,9}(?:[\w-]{1,30}:.{0,80}+\s{1,9}+){0,5}[A-Za-z\d+/]{16}[A-Za-z\d+/=\s\\]*+"
    r"(?:-----END [A-Z\d ]{0,50}-----)?"
)
# Providers begin their keys with a mark, so that they can be recognised.
_MARKED_KEY = re.compile(
    r"(?<![\w/-])(?:(?:[sr]k|whsec|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|do[pr]_v1"
    r"|shp[a-z]{2}|tskey|lin_api|gsk|pplx|xai|r8|GOCSPX|AGE-SECRET-KEY|A3)[-_]|(?:SG|hv[sb]|ya29)\."
    r"|A[KS]IA|AIza|xprv|eyJ[\w-]{8,500}\.eyJ|\d{8,10}:AA)[\w.+/=-]{15,}[\w=]",
    re.A,
)
_LONG_NUMBER = re.compile(
    r"(?<![\w.+/#=-])(?<!\d )(?:"
    r"(?P<card>[2-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})"
    r"|(?P<iban>[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?)"
    r"|(?!000|666|9)\d{3}-\d\d-\d{4}"  # a US social security number
    r"|\d{6}(?:-\d{6}){7}|[A-Z\d]{5}(?:-[A-Z\d]{5}){4}"  # BitLocker's and Microsoft's keys
    r")(?![\w-]|\.\d| \d{4}\b)",
    re.A,
)
# A wallet's seed: twelve to twenty-four short words, numbered or not, that fill their lines.
_SEED = re.compile(
    r"(?:^|(?<=: ))(?:(?:\d\d?[.):]? ?)?[A-Za-z][a-z]{2,7}(?:,?[ \r\n]{1,4}|\.?\Z)){12,27}"
    r"(?:^|\Z)",
    re.M,
)

_PASSWORD_IN_COMMAND = re.compile(
    r"(?:curl .{0,200}?(?:-u|--user) ['\"]?[\w.@-]{1,60}:|mysql\w{0,5}(?: .{0,100}?)? -p"
    r"|sshpass -p ?|_(?:SECRET|TOKEN|PASS|API_KEY)=|WIFI:\S{0,80};P:)"
    r"['\"]?([^\s'\"(`]{5,}+)(?![(`])"
)

# Strings that mix letters with digits or signs, and are no secret even right after "password:".
_NEVER_SECRET = re.compile(
    r"""(?x)
      [\w.+-]+@[\w-]+(?:\.[\w-]+)+                                # a mail address
    | (?:[~.]{0,2}/|--?[a-z]).* | [\w.-]+(?:/[\w.-]*){2,}         # a path, an option
    | v?\d+(?:\.[\dx]+)+ | \d{4}-\d\d-\d\d\S* | \d\d?[/:]\d\d?(?:[/:]\d+)? | \d+\+ | \d+-\d+
    | .*(?:\w[(\[][\w"'.,]*[)\]]?$ | \(\) | :: | -> | => | \\[a-z] | [_^a-z]\{).*  # code, a formula
    """
)
# These are no secret unless they stand there.
_NAME = re.compile(
    r"""(?x)
      [@\#][\w-]+ | (?:[a-z\d./_-]+|[A-Z]+)\#\d+                 # a handle, an issue
    | [A-Z]{2,8}-\d+(?:-\d+)? | (?:RFC|ISO|PEP|CVE)\d+            # a ticket, a standard
    | [\w./-]+\.[A-Za-z][A-Za-z\d]{0,5}(?:[:/]\S*)?               # a file, a host
    | [a-z\d-]+(?:\.[a-z\d-]+){2,} | [a-z]+\.[A-Z\d_]{6,}         # a name with dots
    | [\w@/^~<>=:+.-]*\d\.[\dx][\w.+:/-]*                         # a version
    | [$€£]?\d[\d,.:/-]*(?:-?[A-Za-z]{1,3}|-[a-z-]+|%) | \d+x\d+  # an amount, a size
    | ~?[$€£~][\d,.]+[kKM%+]?[/.–—$-].* | \$?0x[\da-f]+            # a price, an address
    | [@a-z/_-]+@(?:v?\d\d?|(?:sha256:)?[\da-f]{7,}) | [a-z\d]+\+\d?  # a pinned package, a sum
    | (?i:cmd|ctrl|alt|shift)\+.* | git@.* | \S+\.[a-z]{1,4}(?::\d+)+ | \#!/.*  # at a terminal
    | [a-z]{2,}@[a-z]{3,}[a-z-]*\d{0,2} | [a-z]{2}-[a-z]+-\d       # a login at a host, a region
    | [a-z][a-z\d]*(?:_[a-z]+\d?)+                                # a name in code
      # arithmetic, a call, markup:
    | .*(?:\*\*|[a-z]\.[a-z]+[*^+]|^\d+\*|[a-z]{3}(?:_v\d)?!?[(\[]|\$\{|</|\\|\^.?\}|%2[CF]).*
    """
)
_PLACEHOLDER = re.compile(
    r"^[<{\[(%]|^\$[{(]|^\$[A-Z_]+\d?$|^\$[a-z_]+$|\.\.\.|…|[xX*•]{4}|EXAMPLE"
)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)
_HASH = re.compile(rf"(?:[\w@/]+[:-]|0x)?(?:[\da-f]{{7,}}|{_UUID.pattern})", re.I)
_DIGITS = re.compile(r"[#*]?\d+(?:[ -]\d+)*[#*]?")
_DATE_OR_PHONE = re.compile(r"(?:19|20)\d\d-\d\d(?:-\d\d|\d\d)?|(?:1[ -])?\d{3}[ -]\d{3}[ -]\d{4}")
_GROUPS = re.compile(r"[A-Za-z\d]{4,8}(?:[ -][A-Za-z\d]{4,8}){3,}")
# How people make up a password: words and a number, or a word with a digit for a letter.
_MADE_UP = re.compile(
    r"(?:[^\W\d_]{3,}+[-_.]?)+\d{2,4}|(?:[a-z]{3,}-){3,}\d|[A-Za-z]+(?:[0134][a-z]{2}[A-Za-z]*+)+\d*"
)
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:[-.'][^\W\d_]+)*!?")
_YEAR_TIME_OR_ROUND = re.compile(r"(?:1[5-9]|20)\d\d|[0-2]\d[0-5][05]|\d+00")
_VERSIONED = re.compile(
    r"[A-Za-z]+[2-5]|[a-z]+(?:\d|16|32|64|128|256|512)|[A-Z][a-z]+-?[12]?\d"
    r"|[A-Z]{2,}\d+|i[A-Z].*|.*_[a-z].*"
)
_TYPEABLE = re.compile(r"[\w!@#$%^&*+?~-]{7,40}")
_SIGN = re.compile(r"[!@#$%^&*+?]")


@cache
def word_list(name: str) -> frozenset[str]:
    """Return one of the lists in data/secret_words.toml."""
    return frozenset(data_file("secret_words.toml")["lists"][name].split())


@cache
def grammar_words() -> frozenset[str]:
    return frozenset().union(*map(stop_words, ("en", "de", "fr", "es")))


def evident_secrets(text: str) -> Iterator[TextSpan]:
    """Find private keys, providers' keys, card numbers and seeds, which need no cue."""
    yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    for match in _MARKED_KEY.finditer(text):
        if not is_placeholder(match[0]) and (looks_random(match[0][-20:]) or is_key(match[0])):
            yield match.span()
    for match in _LONG_NUMBER.finditer(text):
        # A card's number that is written in groups counts even with a digit mistyped.
        is_grouped = match["card"] and not match["card"].isdigit() and match[0][0] != "2"
        if (is_grouped or _has_right_check_digits(match)) and not follows(
            text, match.start(), "labels"
        ):
            yield match.span()
    for match in _PASSWORD_IN_COMMAND.finditer(text):
        if not is_placeholder(match[1]):
            yield match.span(1)
    for match in _SEED.finditer(text):
        heading, _, rest = match[0].partition("\n")
        seed = rest if _is_seed(rest) and len(heading.split()) < 3 else match[0]
        if _is_seed(seed):
            yield match.end() - len(seed), match.end()


def odd_words(text: str) -> Iterator[re.Match[str]]:
    """Find the words that have a digit or a sign, or are very long. Most words do not."""
    reached = 0
    while odd := _ODD.search(text, reached):
        # A value in groups may begin with some that are only letters.
        for word in WORD.finditer(text, max(reached, text.rfind(" ", 0, max(0, odd.start() - 20)))):
            reached = word.end()
            if _ODD.search(word[0]):
                yield word
            if reached > odd.start():
                break
        reached = max(reached, odd.end())


def trimmed(word: re.Match[str]) -> TextSpan:
    """Return where a word is without the punctuation around it."""
    value = word[0].lstrip("(")
    start = word.end() - len(value)
    value = value.rstrip(".)?")
    return start, start + len(value[:-1] if re.fullmatch(r"\d+!", value) else value)


def ends_clause(text: str, position: int) -> bool:
    """Tell whether no noun comes next, as one does after an amount: "4096 bytes"."""
    word = re.match(r" ([^\W\d_]+(?:'t)?)", text[position : position + 40])
    return not word or word[1].lower() in grammar_words()


def _word_before(text: str, position: int) -> str:
    """Return the word that introduces a place, in lower case: "order" in "Order number: "."""
    before = text[max(0, position - 30) : position].lower().rstrip(" :#=-\n")
    for filler in (" is", " was", " number", " no", " no.", " nr."):
        before = before.removesuffix(filler)
    return re.split(r"[\W_]", before)[-1]


def follows(text: str, position: int, name: str) -> bool:
    """Tell whether a word of the named list introduces a place."""
    word = _word_before(text, position)
    if UNSPACED.search(word):
        return word.removesuffix("番号").endswith(tuple(word_list(name)))
    return word in word_list(name)


def _has_right_check_digits(match: re.Match[str]) -> bool:
    number = re.sub("[ -]", "", match[0])
    if match["iban"]:
        return int("".join(str(int(each, 36)) for each in number[4:] + number[:4])) % 97 == 1
    if match["card"]:  # Luhn's check
        terms = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
        return sum(term // 10 + term % 10 for term in terms) % 10 == 0
    return True


def _is_seed(lines: str) -> bool:
    """Tell a seed from a sentence by its lack of grammar, and from a list by having no plurals."""
    words = re.findall("[A-Za-z]+", lines)
    if len(words) not in (12, 15, 18, 20, 21, 24, 25) or not all(map(str.islower, words[1:])):
        return False
    grammar = grammar_words().intersection(words)
    inflected = sum(bool(re.search("[^sui]s$|[^e]ed$", word)) for word in words)
    is_sentence = len(grammar) > len(words) / 4 or not grammar.isdisjoint(
        word_list("never_in_seeds")
    )
    return not is_sentence and inflected <= 1 and len(set(words)) >= len(words) - 2


def are_plain(words: list[str]) -> bool:
    """Tell whether the words could have been drawn at random: no grammar, and no remark."""
    ordinary = (grammar_words(), word_list("remarks"), word_list("tasks"))
    count = sum(any(word.lower().rstrip("!") in each for each in ordinary) for word in words)
    has_grammar = any(word.lower() in grammar_words() for word in words)
    return (
        all(_PLAIN_WORD.fullmatch(word) and not is_placeholder(word) for word in words)
        and not has_grammar
        and count <= len(words) // 3
    )


def is_placeholder(value: str) -> bool:
    """Tell a stand-in such as <password>, $TOKEN or your-api-key from the thing itself."""
    if _PLACEHOLDER.search(value):
        return True
    words = re.split("[-_]", value.lower())
    return not word_list("placeholders").isdisjoint(words) and all(map(str.isalpha, words))


def digit_count(value: str) -> int:
    """Count the digits of a plain or grouped number; anything else has none."""
    is_number = _DIGITS.fullmatch(value) and not _DATE_OR_PHONE.fullmatch(value)
    return sum(map(str.isdigit, value)) if is_number else 0


def is_year_time_or_round(value: str) -> bool:
    return bool(_YEAR_TIME_OR_ROUND.fullmatch(value))


def is_code(value: str) -> bool:
    """Tell whether it could be keyed in at a door or a sign-in page: 4821, 4821B, k3f9x-77qzp."""
    if count := digit_count(value):
        return 4 <= count <= 12
    if re.fullmatch(r"[A-Z]?-?\d{3,8}[A-Z]?[#*]?|\d{1,4}[A-Z]\d{1,4}", value):
        return len(value) >= 4
    if re.fullmatch(r"[A-Za-z\d]{4,6}(?:-[A-Za-z\d]{4,6})+", value) and not _NAME.fullmatch(value):
        return looks_random(value.replace("-", ""))
    is_capitals = re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[A-Z\d]{3,10}(?:-[A-Z\d]{3,6})*", value)
    is_mixed = is_capitals or (looks_random(value.replace(" ", "")) and re.search(r"\d", value))
    return 5 <= len(value) <= 24 and bool(is_mixed) and not _is_ordinary(value)


def is_pin(value: str) -> bool:
    """Tell whether it is a code of digits, or has at most one letter beside them."""
    keyed = re.sub(r"^C(?=\d)", "", value)  # the button that clears a mechanical keypad
    return is_code(value) and sum(map(str.isdigit, keyed)) >= 4 and sum(map(str.isalpha, keyed)) < 2


def is_identity(value: str) -> bool:
    """Tell whether it could be the number of a passport, a taxpayer or an account."""
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d|(?:\d\d?[/-]){1,2}\d{4}", value)
    is_number = re.fullmatch(r"[A-Z\d][A-Z\d /-]{6,33}", value) and not is_date
    return bool(is_number) and sum(map(str.isdigit, value)) >= 5


def could_be_password(value: str) -> bool:
    """Tell whether it has a digit or a sign, and is no placeholder, path or piece of code."""
    if len(value) < 5 or not (re.search(r"\d", value) or _SIGN.search(value.rstrip("!?"))):
        return value.endswith("!") and len(value) > 8 and looks_random(value[:-1])
    words = re.split("[-/]", value.lower())
    is_term = any(word in word_list("remarks") and not word.isalpha() for word in words)
    return not (is_term or is_placeholder(value) or _NEVER_SECRET.fullmatch(value[:100]))


def is_password(value: str) -> bool:
    """Tell whether it mixes letters with digits or signs as no ordinary name does."""
    if value.isalpha():
        return is_key(value)
    return any(map(str.isalpha, value)) and not _is_ordinary(value)


def is_made_up(value: str) -> bool:
    """Tell whether a person could have chosen it as a password, and it is no "Safari17"."""
    value = re.sub(r"[._#](?=[A-Z]|\d\d+$)", "", value)  # or it would be a file, name or issue
    has_shape = _TYPEABLE.fullmatch(value) and is_password(value) and not _HASH.fullmatch(value)
    is_slug = re.fullmatch(r"[a-z\d]+(?:-[a-z\d]+)+", value) and not _MADE_UP.fullmatch(value)
    return bool(has_shape) and not (is_slug or _VERSIONED.fullmatch(value))


def is_token(value: str) -> bool:
    """Tell whether it could be what a program signs in with."""
    if len(value) < 8:
        return False
    is_mixed = is_password(value) and (looks_random(value) or _SIGN.search(value))
    return bool(is_mixed) or is_key(value) or (len(value) >= 10 and is_lone_password(value))


def is_key(value: str) -> bool:
    """Tell whether it is long and random, in one piece or in groups."""
    if len(value) < 16 or is_placeholder(value) or re.search(r"\.[a-z]{2,4}$", value):
        return False
    if _GROUPS.fullmatch(value) and (value.isupper() or digit_count(value)):
        return True
    return looks_random(value.replace(" ", "")) or any(
        len(part) >= 16 and looks_random(part) for part in re.split("[-_.:|]", value)
    )


def is_strong_password(value: str) -> bool:
    """Tell whether it could hardly be anything but a password or a key, even in a sentence."""
    if len(value) < 8 or not is_password(value) or _HASH.fullmatch(value):
        return False
    has_both_cases = value not in (value.lower(), value.upper())
    if re.search(r"\d", value) and _SIGN.search(value.rstrip("?")):
        return has_both_cases or bool(re.search("[a-z]{3}", value))
    is_apples = re.fullmatch(r"[A-Za-z\d]{6}(?:-[A-Za-z\d]{6}){2}", value)  # as Safari suggests
    is_long = len(value) >= 20 and not value.isalpha()
    return has_both_cases and is_long and bool(is_apples or is_key(value))


def is_lone_password(value: str) -> bool:
    """Tell whether a string that was mailed with no explanation is likely to be a secret."""
    if len(value) < 7 or _HASH.fullmatch(value):
        return False
    if _GROUPS.fullmatch(value) and is_key(value):
        return not digit_count(value) or digit_count(value) > 30
    if not is_password(value):
        return False
    if value.isupper():  # as numbers of orders, parcels and parts are
        return bool(re.fullmatch("[A-Z2-7]{16,}", value) or _SIGN.search(value))
    is_random = looks_random(_SIGN.sub("", value))
    return bool(_MADE_UP.fullmatch(value)) or is_strong_password(value) or is_random


def _is_ordinary(value: str) -> bool:
    return not could_be_password(value) or bool(_NAME.fullmatch(value[:100]))
