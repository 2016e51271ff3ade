"""A message's MIME tree as one text, its files, and the mails attached to it."""

import copy
import plistlib
import quopri
import re
from bisect import bisect_left
from email.message import Message
from email.parser import BytesFeedParser
from itertools import groupby

from brainmail.errors import PLIST_ERRORS
from brainmail.mail import links, quotes, signatures
from brainmail.mail.headers import decoded_header, with_mime_headers_only, without_lead_in
from brainmail.mail.values import Content
from brainmail.text.characters import decoded, scrubbed

MAX_TEXT_BYTES = 25_000_000  # of one part, with its markup; this bounds memory
_FEED_BYTES = 1 << 16
_TEXT_TYPES = ("text/plain", "text/html", "text/enriched", "text/uri-list")
_BOUNDARY = re.compile(rb'boundary="?([\w=.+/-]{10,70})["\r\n;]')
_CONSTANT_BOUNDARY = b"brainmail-boundary"
_WINDOWS_SHORTCUT = re.compile(r"^[ \t]*URL[ \t]*=(.*)", re.I | re.M)
_SEALS = re.compile(r"application/(?:(?:x-)?pkcs7-signature|pgp-signature|applefile)")
_WRAPPED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_MIME_HEADER = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){0,50}?content-type:", re.I)
_TITLED = re.compile(rb"<title[^<>]*>\s*[^<\s]", re.I)
_PADDED_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_WORD = re.compile(r"[^\W_]+")


_CLEAR_SIGNED = re.compile(
    r"^(-----BEGIN PGP SIGNED MESSAGE----- *\n(?:(?:Hash|Charset|Comment): .*\n)*)", re.M
)
_SEAL = re.compile(
    r"^-----BEGIN PGP SIGNATURE-----.*\n(?:(?!-----).*\n)*-----END PGP SIGNATURE-----", re.M
)


def parse_mime(raw: bytes) -> Message:
    return _parsed(_with_constant_boundary(raw))


def parse_body(raw: bytes) -> Message:
    """Parse a mail whose other headers are read elsewhere."""
    return _parsed(with_mime_headers_only(_with_constant_boundary(without_lead_in(raw))))


def _with_constant_boundary(raw: bytes) -> bytes:
    """Replace the boundary, where that can change nothing else.

    Python compiles a pattern for each new boundary, which takes as long as the rest of the parse.
    """
    if (match := _BOUNDARY.search(raw, 0, 20_000)) and _CONSTANT_BOUNDARY not in raw:
        boundary = match[1]
        delimiters = sum(raw.count(b"\n--" + boundary + end) for end in (b"\r", b"\n", b"--"))
        if delimiters and raw.count(boundary) == 1 + delimiters:
            return raw.replace(boundary, _CONSTANT_BOUNDARY)
    return raw


def _parsed(raw: bytes) -> Message:
    # Fed whole, a large mail would be held in memory several times over.
    parser = BytesFeedParser()
    for start in range(0, len(raw), _FEED_BYTES):
        parser.feed(raw[start : start + _FEED_BYTES])
    return parser.close()


def content_of(message: Message) -> Content:
    content = Content()
    content.text = _parse_part(message, content, is_body=True)
    return content


def payload(part: Message) -> bytes:
    encoding = part.get("content-transfer-encoding")
    if isinstance(encoding, str) and encoding != encoding.strip():  # Python would not decode it
        part.replace_header("content-transfer-encoding", encoding.strip())
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def file_name(part: Message) -> str:
    """Return a part's file name, which may be in raw UTF-8, encoded words or RFC 2231's form."""
    from mailparser.utils import mime_filename, mime_header_view

    mime_headers, _defects = mime_header_view(part)
    return decoded_header(scrubbed(mime_filename(mime_headers) or "").encode())


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _parse_part(part: Message, content: Content, *, is_body: bool) -> str:
    """Return the part's text, and add whatever else it holds to the content."""
    kind = part.get_content_type()
    if kind == "message/external-body" and part.get_param("access-type") == "x-too-large":
        content.notices.append(_left_on_server(part))
        return ""
    if kind == "multipart/encrypted" and is_body:
        content.is_encrypted = True
        return ""
    if part.is_multipart():
        return _parse_children(part, kind, content, is_body=is_body)
    if kind in _WRAPPED or (kind.startswith("application/") and file_name(part) == "smime.p7m"):
        return _parse_wrapped(part, content, is_body=is_body)
    if _is_body(part, kind):
        return _text(part, kind, content)
    title, _, ending = file_name(part).rpartition(".")
    if ending.lower() in ("url", "webloc") and (url := address_in_shortcut(payload(part))):
        return links.anchor(title, url, is_card=True)
    if ending.lower() == "eml":
        content.mails.append(parse_mime(payload(part)))
    elif not _SEALS.fullmatch(kind):
        content.files.append(part)
    return ""


def _parse_children(part: Message, kind: str, content: Content, *, is_body: bool) -> str:
    if kind.startswith("message/"):
        content.mails += _children(part)
        return ""
    is_body = is_body and kind == "multipart/signed"
    texts = [_parse_part(child, content, is_body=is_body) for child in _children(part)]
    texts = list(filter(str.strip, texts))
    if kind == "multipart/alternative" and len(texts) > 1:
        return _best_alternative(texts, content)
    return "\n".join(texts)


def _parse_wrapped(part: Message, content: Content, *, is_body: bool) -> str:
    """Parse S/MIME. Its label may not say whether it is signed or encrypted, but its bytes do."""
    inner = signed_content(payload(part))
    if inner is not None and _MIME_HEADER.match(inner):
        return _parse_part(parse_mime(inner), content, is_body=is_body)
    if not is_body:
        content.files.append(part)
    elif inner is None:
        content.is_encrypted = True
    else:
        return links.from_plain(decoded(inner, None))
    return ""


def _left_on_server(part: Message) -> str:
    name = f'The attachment "{name}"' if (name := file_name(part)[-200:]) else "An attachment"
    size = str(part.get_param("size", ""))
    if re.fullmatch("[0-9]{1,15}", size):
        unit, scale = ("MB", 1e6) if int(size) >= 1e6 else ("kB", 1e3)
        name += f" ({int(size) / scale:,.0f} {unit})"
    return f"{name} was not downloaded, as the mail is too large. It is still in the original mail."


def address_in_shortcut(data: bytes) -> str:
    """Return the web address in the file that Windows or macOS makes of a dragged link."""
    found = _WINDOWS_SHORTCUT.search(decoded(data, "utf-8"))
    try:
        return links.as_address(found[1] if found else str(plistlib.loads(data)["URL"]))
    except PLIST_ERRORS:
        return ""


def _is_body(part: Message, kind: str) -> bool:
    # A multipart whose boundary is missing comes here whole, and is best read as text.
    is_text = kind in _TEXT_TYPES or kind.startswith("multipart/")
    # Some programs attach every file inline. A saved page has a name and a title, unlike a body.
    is_page = kind == "text/html" and part.get_filename() and _TITLED.search(payload(part))
    return is_text and part.get_content_disposition() != "attachment" and not is_page


def _text(part: Message, kind: str, content: Content) -> str:
    parameters = {name: str(value).lower() for name, value in part.get_params() or ()}
    data = _unpadded_payload(part)
    content.is_cut |= len(data) > MAX_TEXT_BYTES
    text = decoded(data[:MAX_TEXT_BYTES], parameters.get("charset"))
    if kind == "text/html":
        from brainmail.mail.markup import rendered

        content.is_html = True
        return _without_armour(rendered(text, content), content)
    if parameters.get("format") == "flowed":
        text = _unflowed(text, delete_space=parameters.get("delsp") == "yes")
    # Mail that has passed through an mbox may keep its escapes.
    return links.from_plain(_without_armour(text.replace("\n>From ", "\nFrom "), content))


def _unpadded_payload(part: Message) -> bytes:
    """Join quoted-printable lines with spaces after their "=" (RFC 2045), which Python does not."""
    data = payload(part)
    encoding = str(part.get("content-transfer-encoding")).lower()
    if encoding != "quoted-printable" or not _PADDED_BREAK.search(data):
        return data
    as_written = copy.copy(part)
    del as_written["content-transfer-encoding"]
    return quopri.decodestring(_PADDED_BREAK.sub(b"=", payload(as_written)))


def _best_alternative(texts: list[str], content: Content) -> str:
    """Take the richest version, which comes last, and any link that only the plain one has."""
    *poorer, rich = texts
    if all(links.pieces_of(text) == links.pieces_of(rich) for text in poorer):
        return rich
    content.aside += _lines_not_in(rich, poorer)
    if not (missing := _links_not_in(rich, poorer[0])):
        return rich
    own = quotes.without_quoted_lines(signatures.parted(poorer[0]).text)
    shared = {link.written for link in links.found_in(own)}
    # A newsletter's two versions track each link under a different address.
    is_tracked = len(missing) > 2 and 2 * len(links.found_in(rich)) >= len(missing)
    kept = [written for written in missing if written in shared and not is_tracked]
    content.aside += [written for written in missing if written not in shared or is_tracked]
    return "\n".join([*kept, rich])


def _lines_not_in(rich: str, others: list[str]) -> list[str]:
    """Return the lines of the other versions that have a word which the rich one lacks."""
    known = set(_WORD.findall(rich.casefold()))
    differing = [text for text in others if not known.issuperset(_WORD.findall(text.casefold()))]
    lines = (line for text in differing for line in text.split("\n"))
    lines = (line for line in lines if not known.issuperset(_words_of(line)))
    return [text] if (text := "\n".join(lines)) else []


def _words_of(line: str) -> list[str]:
    """Leave out addresses, a picture's among them."""
    line = re.sub(r"\[cid:[^\]]{0,200}\]|<(?:mailto|tel):[^>]{0,200}>", "", line)
    return _WORD.findall(links.prose(links.labels_only(line)).casefold())


def _links_not_in(rich: str, plain: str) -> list[str]:
    known = sorted(link.page for link in links.found_in(rich))
    missing = []
    for link in links.found_in(plain):
        # The plain version may have cut a link short, so the start of a known one counts.
        nearest = known[(index := bisect_left(known, link.page)) : index + 1]
        # Outlook writes each picture into the plain version as its address in square brackets.
        is_picture = plain[link.start - 1 : link.start] + plain[link.end : link.end + 1] == "[]"
        if not (is_picture or any(page.startswith(link.page) for page in nearest)):
            missing.append(link.written)
    return missing


def _unflowed(text: str, *, delete_space: bool) -> str:
    """Join the lines that format=flowed (RFC 3676) broke, which end in a space."""
    pieces = []
    for depth, lines in groupby(text.split("\n"), lambda line: len(line) - len(line.lstrip(">"))):
        is_open = False
        for quoted_line in lines:
            line = quoted_line[depth:].removeprefix(" ")
            if not is_open or line == "-- ":
                pieces.append("\n" + ">" * depth + " " * bool(depth))
            is_open = line.endswith(" ") and line != "-- "
            pieces.append(line[:-1] if is_open and delete_space else line)
    return "".join(pieces)[1:]


def signed_content(data: bytes) -> bytes | None:
    """Return what S/MIME signed data holds, in BER or DER, or None if it is anything else."""
    from asn1crypto.cms import ContentInfo

    try:
        wrapping = ContentInfo.load(data)
        if wrapping["content_type"].native != "signed_data":
            return None
        content = wrapping["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, LookupError):
        return None
    return content if isinstance(content, bytes) else None


def _without_armour(text: str, content: Content) -> str:
    """Return a text without the lines that inline PGP signing put around it, which go aside."""
    if "-----BEGIN PGP SIGNED" not in text:
        return text
    before, *blocks = _CLEAR_SIGNED.split(text)
    pieces = [before]
    for opening, rest in zip(blocks[::2], blocks[1::2], strict=True):
        if seal := _SEAL.search(rest):
            pieces += [re.sub(r"(?m)^- (?=-|From )", "", rest[: seal.start()]), rest[seal.end() :]]
            content.aside.append(opening + seal[0])
        else:
            pieces += [opening, rest]
    return "".join(pieces)
