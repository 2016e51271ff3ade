import secrets
import stat

import httpx
import pytest
import reactivex

from brainmail.errors import BrainmailError
from brainmail.web.guard import TOKEN_FILE, token_of
from brainmail.web.server import make_app, serving


def test_no_address_answers_without_the_token(brain, stranger, origin):
    item = brain.library.get(brain.add("The safe's code is in the blue book").id)
    asked = 0
    for route in make_app(brain, reactivex.never()).routes:
        path = route.path.format(id=item.id, blob="0").replace("/static", "/static/base.css")
        for method in getattr(route, "methods", ["GET"]):
            for token in ({}, {"token": ""}, {"token": "wröng"}):
                reply = stranger.request(method, path, params=token, headers={"Origin": origin})
                assert reply.status_code == 401, (method, path)
                assert "blue book" not in reply.text
                assert "set-cookie" not in reply.headers
                asked += 1
    assert asked > 60


def test_the_sign_in_url_shows_the_timeline_and_sets_a_cookie(brain, stranger, sign_in_url):
    brain.add("Buy stamps")
    reply = stranger.get(sign_in_url)
    assert sign_in_url.startswith("http://127.0.0.1:")
    assert "Buy stamps" in reply.text
    assert sign_in_url.partition("token=")[2] not in reply.text
    assert "HttpOnly; SameSite=Lax" in reply.headers["set-cookie"]
    assert stranger.get("/status").status_code == 200


def test_only_its_own_host_names_are_answered(client, sign_in_url):
    del client.headers["Origin"]
    port = client.base_url.port
    for host in (f"other.example:{port}", "127.0.0.1", f"127.0.0.1.other.example:{port}"):
        assert client.get(sign_in_url, headers={"Host": host}).status_code == 403
    assert client.get(sign_in_url, headers={"Host": f"localhost:{port}"}).status_code == 200


def test_a_change_must_come_from_the_page_itself(brain, client):
    del client.headers["Origin"]
    for origin in (None, "null", "https://other.example", "http://127.0.0.1:1"):
        headers = {"Origin": origin} if origin else {}
        assert client.post("/add", data={"text": "planted"}, headers=headers).status_code == 403
    assert client.get("/", headers={"Origin": "https://other.example"}).status_code == 403
    assert client.get("/add", params={"url": "https://a.example/", "text": "x"}).status_code == 200
    assert brain.items() == []


def test_every_reply_carries_the_policy(client):
    replies = [client.get(path) for path in ("/", "/missing", "/static/page.js")]
    client.cookies.clear()
    for reply in [*replies, client.get("/")]:
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["x-content-type-options"] == "nosniff"
        assert reply.headers["cache-control"] == "no-store"


def test_a_form_returns_only_to_this_page(brain, client):
    item = brain.library.get(brain.add("Buy stamps").id)
    headers = {"Referer": "https://other.example/"}
    reply = client.post(f"/items/{item.id}/done", headers=headers, follow_redirects=False)
    assert reply.headers["location"] == "/"


def test_the_token_is_private_and_lasts_until_its_file_goes(home):
    token, file = token_of(home.path), home.path / TOKEN_FILE
    assert token_of(home.path) == token
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.write_text("")
    assert len(token_of(home.path)) >= 32
    assert token_of(home.path) != token


def test_a_token_that_served_as_a_cookie_is_replaced_and_its_cookies_are_cleared(home, brain):
    leaked = secrets.token_urlsafe(32)
    (home.path / TOKEN_FILE).write_text(leaked)
    with serving(brain, 0) as url:
        page = httpx.URL(url).copy_with(query=None)
        names = [f"brainmail-{page.port}", "brainmail-1"]
        cookie = "; ".join(f"{name}={leaked}" for name in [*names, "other"])
        reply = httpx.get(page, params={"token": leaked}, headers={"Cookie": cookie})
    assert reply.status_code == 401
    assert reply.headers.get_list("set-cookie") == [f"{n}=; Max-Age=0; Path=/" for n in names]


@pytest.mark.parametrize(
    "sign", [{"User-Agent": "Mozilla/5.0"}, {"Accept": "text/html"}, {"Sec-Fetch-Dest": "image"}]
)
def test_whatever_may_be_a_browser_gets_no_cookie_for_plain_paths(stranger, sign_in_url, sign):
    reply = stranger.get(sign_in_url, headers=sign, follow_redirects=True)
    assert reply.status_code == 200
    assert [f"{cookie.path}/" for cookie in stranger.cookies.jar] == [reply.url.path]
    assert stranger.get("/status").status_code == 401


def test_the_root_is_told_to_no_stranger_and_opens_nothing_alone(stranger, sign_in_url, origin):
    page = {"Accept": "text/html"}
    root = stranger.get(sign_in_url, headers=page).headers["location"].partition("/?")[0]
    stranger.cookies.clear()
    other = f"/at/{'0' * 32}"
    for path in ("/", "/add", "/resume", "/static/resume.js", "/at/", other, f"{other}/resume"):
        for referrer in ("", f"{origin}/", f"{origin}{other}/"):
            reply = stranger.get(path, headers=page | {"Referer": referrer, "If-None-Match": "*"})
            assert root[4:] not in f"{reply.headers.raw}{reply.text}"
    for path in (f"{root}/status", "/status", "/static/resume.js/../../status"):
        headers = {"Referer": f"{origin}{root}/"}
        assert stranger.get(path, headers=headers, follow_redirects=True).status_code == 401


def test_the_token_admits_a_request_that_has_no_cookie(brain, sign_in_url, origin):
    address = httpx.URL(sign_in_url).copy_with(path="/add")
    assert httpx.get(address).status_code == 200
    assert httpx.post(address, data={"text": "Buy stamps"}, headers={"Origin": origin}).is_redirect
    assert [item.title for item in brain.items()] == ["Buy stamps"]


def test_a_port_in_use_is_explained(brain, sign_in_url):
    port = httpx.URL(sign_in_url).port
    with pytest.raises(BrainmailError, match=rf"port {port}.*in use.*--port"), serving(brain, port):
        pass
