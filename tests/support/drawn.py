"""Threads with the marks that X and Reddit give them in a browser."""

ASKED = "Our pump loses its prime every night, and I cannot find where the air gets in."
ADVISED = "A grain of sand in the foot valve is enough to make a pump lose its prime."
SOLVED = "It was the foot valve after all, and a new washer has cured it for a week now."
TITLE = "The pump loses its prime"


def page_of(body, title=TITLE):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def _x_name(name):
    return f'<div data-testid="User-Name"><span>{name}</span><span>@handle</span></div>'


def _x_words(said):
    return f'<div data-testid="tweetText"><span>{said}</span></div>' if said else ""


def x_quotation(name, said):
    day = '<time datetime="2020-01-01T10:00:00.000Z">long ago</time>'
    return f'<div role="link">{_x_name(name)}{day}{_x_words(said)}</div>'


def x_post(name, said, below=""):
    return (
        f'<div data-testid="cellInnerDiv"><article data-testid="tweet">{_x_name(name)}'
        f'{_x_words(said)}{below}<a href="/a/status/1"><time datetime="2024-03-01T10:00:00.000Z">'
        '2h</time></a><div role="group">12 340 9K Views</div></article></div>'
    )


def _slotted(*names):
    slots = "".join(f'<slot name="{name}"></slot>' for name in names)
    return f'<template shadowrootmode="open"><div>{slots}<slot></slot></div></template>'


def reddit_post(inside):
    return (
        '<shreddit-post author="ada" created-timestamp="2024-03-01T09:00:00.000000+0000">'
        f'{_slotted("title", "text-body")}<h1 slot="title">{TITLE}</h1>{inside}</shreddit-post>'
    )


def reddit_comment(name, said, replies=""):
    words = f'<div slot="comment"><p>{said}</p></div>' if said else "<p>Comment removed</p>"
    return (
        f'<shreddit-comment author="{name}" created="2024-03-02T10:00:00.000000+0000">'
        f"{_slotted('comment')}{words}<div>Reply Award Share</div>{replies}</shreddit-comment>"
    )


X_THREAD = page_of(
    x_post("Ada", ASKED)
    + x_post("Brook", ADVISED)
    + '<div data-testid="cellInnerDiv"><h2>Discover more</h2></div>'
    + x_post("Stranger", "Ten pumps that will change your life.")
)
REDDIT_THREAD = page_of(
    reddit_post(f'<div slot="text-body">{ASKED}</div>')
    + reddit_comment("brook", ADVISED, reddit_comment("ada", SOLVED))
    + "<aside><p>New here? Make an account, and join all the talk.</p></aside>"
)
