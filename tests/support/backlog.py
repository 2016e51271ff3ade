"""Files to import, and what is read from them for an empty library."""

from contextlib import closing
from datetime import UTC

from brainmail.config import Me
from brainmail.library.library import Library
from brainmail.progress import silent
from brainmail.sources.files.importing import Files, Spelling
from brainmail.timeline.store import Timeline

ME = Me(addresses=("me@example.com",))


def mail(name, sender="me@example.com", to="me@example.com", headers="", body=None, dated=True):
    date = "Date: Fri, 01 Mar 2024 09:00:00 -0800\n" if dated else ""
    return (
        f"From: {sender}\nTo: {to}\nSubject: {name}\nMessage-ID: <{name}@example.com>\n"
        f"{date}{headers}\n{body or f'https://a.example/{name}'}\n"
    ).encode()


def mbox(*messages, envelope=b"From 1792@xxx Fri Mar 01 17:00:05 +0000 2024"):
    return b"".join(envelope + b"\n" + message + b"\n" for message in messages)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def parsed_from(*paths, warn=print, zone=UTC, **spelling):
    with closing(Timeline(None)) as timeline:
        files = Files(paths, ME, Spelling(zone, **spelling), warn, Library(timeline))
        return [value for batch in files.batches(None, silent, None) for value in batch.parsed]


def outline(found):
    """Return each value's link, or its reason for having none."""
    return [getattr(it, "reason", None) or it.links[0].url for it in found]
