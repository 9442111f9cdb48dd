"""Whom the console serves."""

from urllib.parse import urlsplit

import pytest
from support.console_site import served

from egomas_ros.console.guard import LARGEST_BODY, TOKEN_VARIABLE, Access
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.settings.console import ConsoleSettings

TOKEN = "a-token-for-these-tests"


def test_it_listens_on_loopback_and_lets_no_other_script_run(console):
    assert urlsplit(console.url).hostname == ConsoleSettings().host == "127.0.0.1"
    page = console.send("GET", "/")
    assert b"<title>egomas console</title>" in page.body
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert console.get("team").headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "127.0.0.1:1", "[::1]:8420"])
def test_loopback_names_are_served_on_any_port_as_through_a_tunnel(console, host):
    assert console.send("GET", "/api/team", Host=host, Origin=f"http://{host}").status == 200


@pytest.mark.parametrize("path", ["/", "/api/team"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "["},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(console, path, headers):
    assert console.send("GET", path, **headers).status == 403


def test_another_site_may_link_to_the_page_but_not_embed_its_data(console):
    assert console.send("GET", "/", Sec_Fetch_Site="cross-site").status == 200
    assert console.send("GET", "/api/thumbnail?id=b1", Sec_Fetch_Site="cross-site").status == 403


def test_a_large_body_is_refused_unread(console):
    assert console.send("POST", "/api/ask", Content_Length=LARGEST_BODY + 1).status == 413
    assert console.send("POST", "/api/ask", Transfer_Encoding="chunked").status == 411


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"names": ["base"]}])
@pytest.mark.parametrize("token", ["", "short"])
def test_beyond_loopback_it_does_not_start_without_a_token(monkeypatch, settings, token):
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    with pytest.raises(InputError, match=TOKEN_VARIABLE):
        Access(ConsoleSettings(**settings))


def test_with_a_token_every_call_needs_it_or_its_cookie(memory, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    with served(memory, {"names": ["Base.example"]}) as console:
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        paths = console.send("GET", "/api/openapi.json", **bearer).json["paths"]
        calls = [(method.upper(), path) for path in paths for method in paths[path]]
        assert {console.send(*call).status for call in calls} == {401}
        for wrong in ({"Authorization": "Bearer é"}, {"Cookie": f"egomas_session={TOKEN}"}):
            assert console.send("GET", "/api/team", **wrong).status == 401
        cookie = console.send("POST", "/api/session", **bearer).headers["Set-Cookie"]
        assert TOKEN not in cookie
        assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
        signed_in = {"Cookie": cookie.partition(";")[0]}
        assert console.send("GET", "/api/team", Host="base.example", **signed_in).status == 200
        assert console.send("GET", "/api/team", Host="other.example", **signed_in).status == 403


def test_a_cookie_opens_one_console_until_it_is_signed_out_or_old(memory, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)

    def sign_in(console):
        given = console.send("POST", "/api/session", Authorization=f"Bearer {TOKEN}")
        return given.headers["Set-Cookie"].partition(";")[0]

    def status(console, cookie):
        return console.send("GET", "/api/team", Cookie=cookie).status

    with served(memory) as console, served(memory) as other:
        mine, colleagues = sign_in(console), sign_in(console)
        name, others_name = mine.partition("=")[0], sign_in(other).partition("=")[0]
        assert name != others_name
        assert status(other, mine.replace(name, others_name)) == 401
        assert console.send("DELETE", "/api/session", Cookie=mine).status == 204
        assert (status(console, mine), status(console, colleagues)) == (401, 200)
        monkeypatch.setattr("egomas_ros.console.guard.SESSION_SECONDS", -1)
        assert status(console, sign_in(console)) == 401


def test_a_port_that_is_taken_is_reported_with_the_remedy(console, memory):
    port = urlsplit(console.url).port
    with (
        pytest.raises(UnavailableError, match=f"port {port}.*--port"),
        served(memory, {"port": port}),
    ):
        pass
