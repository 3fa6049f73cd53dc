import gzip

import httpx
import pytest

from offing_sarif.bundle.archive import MAX_BYTES, digest_of
from tests.bundle.support import Reply, document, rule


@pytest.fixture
def data(build):
    return build(document(rule("terraform", "1.5")))[0].read_bytes()


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "stored.bundle"
    path.write_bytes(b"the bundle before")
    return path


@pytest.fixture
def fetch(cli, server, data, stored):
    def run(url=f"{server.url}/b", digest=None):
        return cli("bundle", "fetch", url, "--digest", digest or digest_of(data), "--output", stored)

    return run


def test_it_follows_a_redirect_and_stores_the_bundle(fetch, server, start_server, data, stored):
    storage = start_server()
    storage.routes["/asset"] = Reply(200, data)
    server.routes["/b"] = Reply(302, headers={"Location": f"{storage.url}/asset?signature=1"})
    result = fetch()
    assert result.out == f"Stored bundle 2026.12.01 ({digest_of(data)}) as {stored}.\n"
    assert stored.read_bytes() == data


def test_it_tries_again_after_a_passing_fault(fetch, server, data, stored, waits):
    cut_short = Reply(200, data[:50], {"Content-Length": len(data)})
    server.routes["/b"] = [Reply(503), cut_short, Reply(200, data)]
    assert fetch().code == 0
    assert stored.read_bytes() == data
    assert waits == [1, 2]


def test_another_file_is_not_stored(fetch, server, data, stored):
    server.routes["/b"] = Reply(200, data + b" ")
    result = fetch()
    assert result.code == 3
    assert digest_of(data) in result.err and digest_of(data + b" ") in result.err
    assert stored.read_bytes() == b"the bundle before"


def test_a_pinned_file_that_is_no_bundle_is_not_stored(fetch, server, stored):
    server.routes["/b"] = Reply(200, b"<html>")
    assert fetch(digest=digest_of(b"<html>")).code == 3
    assert stored.read_bytes() == b"the bundle before"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda _: Reply(404), "answered 404"),
        (lambda _: Reply(500), "answered 500"),
        (lambda _: Reply(302, headers={"Location": "/b"}), "redirects without end"),
        (lambda _: Reply(200, bytes(MAX_BYTES + 1)), "over the limit of 16 MiB"),
        (
            lambda _: Reply(200, gzip.compress(bytes(MAX_BYTES + 1)), {"Content-Encoding": "gzip"}),
            "over the limit",
        ),
    ],
)
def test_a_failed_download_exits_3(fetch, server, stored, reply, message):
    server.routes["/b"] = reply
    result = fetch()
    assert result.code == 3
    assert message in result.err
    assert stored.read_bytes() == b"the bundle before"


def test_a_message_holds_no_password_or_query(fetch, server):
    result = fetch(server.url.replace("//", "//user:hunter2@") + "/b?token=hunter2")
    assert f"cannot get {server.url}/b:" in result.err
    assert "hunter2" not in result.err


def test_only_the_web_is_fetched(fetch, stored):
    result = fetch(stored.as_uri())
    assert result.code == 3
    assert "not a valid http or https address" in result.err


def test_nothing_is_asked_for_without_a_digest(fetch, cli, server):
    assert fetch(digest="latest").code == 2
    assert cli("bundle", "fetch", f"{server.url}/b").code == 2
    assert server.requests == []


def test_https_is_not_redirected_to_http(fetch, server, monkeypatch):
    asked = []

    def answer(transport, request):
        asked.append(request.url.scheme)
        return httpx.Response(302, headers={"Location": f"{server.url}/b"})

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    assert "redirects from https to http" in fetch(server.url.replace("http", "https")).err
    assert asked == ["https"]


def test_an_unusable_certificate_setting_is_the_users_to_mend(fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    result = fetch()
    assert result.code == 2
    assert "certificate settings" in result.err
