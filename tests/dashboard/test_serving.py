import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from graphgonet_dashboard.server import access
from graphgonet_dashboard.server.settings import Settings
from playwright.sync_api import expect

from graphgonet_core.errors import InputError
from tests.dashboard.oidc_provider import Provider

PROBE = (sys.executable, str(Path(__file__).with_name("probe_server.py")), "serve", "--port", "0")
STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(Path(access.__file__).parent.with_name("app.py")))
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
SIGN_IN = """
server_metadata_url = "{provider}/.well-known/openid-configuration"
client_id = "graphgonet"
client_secret = "hush"
allow = ["*@hospital.example"]
"""
MARKUP = [
    "![x](/leak.png) [link](/there) <img src=/leak.png> <b>bold</b>",
    "**a** _b_ `c` ~~d~~ $e$ &amp; \\ | 试样",
    "# :red[x] :smile: :material/home: :streamlit: :+1: GO:0008150",
    "1. http://localhost/x www.site.example ann@hospital.example",
    "> a -> b <- c <-> d -- e >= f <= g ~= h",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def ask(url, method="GET", **headers):
    address = urlsplit(url)
    with closing(HTTPConnection(address.hostname, address.port)) as connection:
        connection.request(method, address.path or "/", headers=headers)
        with connection.getresponse() as response:
            return response


def listening(server):
    return {c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"}


def owner(page):
    return page.get_by_text(re.compile("^owner ")).inner_text().split()[1]


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return started.value


@pytest.fixture(scope="module")
def local(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    (folder / "mine").mkdir()
    opener = folder / "opener"
    opener.write_text('#!/bin/sh\necho "OPENED $1"\n')
    opener.chmod(0o700)
    env = os.environ | {"BROWSER": str(opener)}
    return serve("--model", folder / "mine", "--max-upload", 3, command=PROBE, env=env)


def test_it_listens_on_loopback_and_opens_the_browser(local, visit):
    expect(visit(local.url).get_by_text("models ['mine']")).to_be_visible()
    assert listening(local) == {"127.0.0.1"}
    assert f"OPENED {local.url}\n" in local.log


def test_other_names_and_sites_are_refused_without_a_look_up(local):
    stream = f"{local.url}/_stcore/stream"
    assert ask(local.url, Host="localhost:9000").status == 200  # the far end of a tunnel
    assert ask(stream, Origin=local.url, **WEBSOCKET).status == 101
    for host in ["site.example", "localhost.site.example", "192.0.2.1", "[", ""]:
        assert ask(local.url, Host=host).status == 403
        assert ask(stream, Host=host, **WEBSOCKET).status == 403
    for origin in ["http://site.example", "http://127.0.0.1:1", "null"]:
        assert ask(stream, Origin=origin, **WEBSOCKET).status == 403
    assert "CONNECT" not in local.log


def test_an_owner_survives_a_reload_and_is_not_shared(local, visit):
    page = visit(local.url)
    key = owner(page)
    page.reload()
    assert owner(page) == key != owner(visit(page.url))
    assert access.BROWSER_COOKIE not in page.evaluate("document.cookie")


def test_an_upload_reaches_neither_disk_nor_log_even_when_a_page_fails(local, visit):
    page = visit(local.url)
    upload(page, "large.tsv", b"1" * 4_000_000)
    expect(page.get_by_test_id("stFileUploader").get_by_role("alert")).to_contain_text("3.0MB")
    before = local.log.count("TEMPORARY FILE")
    upload(page, "*Jane Doe*.tsv", b"1" * 2_000_000)
    expect(page.get_by_text("received 2000000")).to_be_visible()
    assert local.log.count("TEMPORARY FILE") == before
    page.get_by_role("button", name="Refuse").click()
    expect(page.get_by_text("*Jane Doe*.tsv is empty.")).to_be_visible()
    page.get_by_role("button", name="Fail").click()
    expect(page.get_by_text("Something went wrong")).to_be_visible()
    assert "ValueError" not in page.content()
    assert "ValueError" in local.log
    assert "Jane" not in local.log
    assert not any(local.folder.iterdir())


def test_nearly_identical_downloads_reach_their_own_visitors(local, visit):
    files = [b"0" * 500_000 + digit + b"0" * 1_500_000 for digit in (b"1", b"2")]
    pages = [visit(local.url) for _ in files]
    for page, data in zip(pages, files, strict=True):
        upload(page, "same.tsv", data)
        expect(page.get_by_text("received")).to_be_visible()
    assert [download(page).path().read_bytes() == data for page, data in zip(pages, files, strict=True)] == [
        True
    ] * 2


def test_markup_stays_text(local, visit):
    page = visit(f"{local.url}/markup")
    page.get_by_label("Lines").fill("\n".join(MARKUP))
    page.get_by_label("Lines").blur()
    expect(page.get_by_test_id("stButton")).to_have_text(MARKUP)
    expect(page.get_by_test_id("stMarkdown")).to_contain_text(MARKUP)
    expect(page.get_by_test_id("stMarkdown").locator("a, img, b, strong, em, code, li")).to_have_count(0)


def test_the_browser_is_told_to_load_from_nowhere_else(local, visit, outside_requests):
    page = visit(local.url)
    other = f"http://127.0.0.1:{free_port()}/x.png"
    page.evaluate("url => new Promise(done => Object.assign(new Image(), {onerror: done, src: url}))", other)
    expect(page.get_by_text("For research use only")).to_be_visible()
    assert other in outside_requests.pop()


def test_streamlit_run_is_as_safe_whatever_the_users_own_settings(serve, visit, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("[server]\naddress='127.0.0.2'\nenableCORS=false")
    server = serve("--server.port=0", command=STREAMLIT, env=os.environ | {"HOME": str(tmp_path)})
    assert listening(server) == {"127.0.0.1"}
    assert ask(server.url, Host="site.example").status == 403
    page = visit(server.url, color_scheme="dark")
    expect(page.get_by_text("For research use only")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 23, 29)")


def test_an_open_server_does_not_start():
    result = subprocess.run(
        [*PROBE, "--url", "https://site.example"], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 2
    assert "--sign-in" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("settings", "address", "message"),
    [
        (Settings(), "0.0.0.0", "Other machines"),
        (Settings(), "::", "Other machines"),
        (Settings(), None, "Other machines"),
        (Settings(demo=True, url="site.example"), "127.0.0.1", "whole address"),
        (Settings(sign_in=Path("x")), "0.0.0.0", "needs --url"),
        (Settings(sign_in=Path("x"), url="http://site.example"), "0.0.0.0", "https://"),
    ],
)
def test_unsafe_settings_are_refused(settings, address, message):
    with pytest.raises(InputError, match=message):
        settings.check(address)


def test_the_demo_takes_no_upload_and_works_under_a_path(serve, visit):
    port = free_port()
    serve("--demo", "--port", port, "--url", "https://site.example/tumours", command=PROBE)
    url = f"http://127.0.0.1:{port}/tumours/"
    response = ask(url, Host="site.example", Accept="text/html")
    assert response.status == 200
    assert response.headers["Set-Cookie"].endswith("; Secure")
    assert ask(url, Host="other.example").status == 403
    page = visit(url)
    expect(page.get_by_role("heading", name="Probe")).to_be_visible()
    expect(page.get_by_role("link", name="Markup")).to_have_count(0)
    with page.expect_response(re.compile("upload_file")) as refused:
        upload(page, "a.tsv", b"1")
    assert refused.value.status == 403


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_sign_in_admits_the_listed_only(serve, visit, provider, tmp_path):
    (tmp_path / "sign-in.toml").write_text(SIGN_IN.format(provider=provider))
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    server = serve("--sign-in", tmp_path / "sign-in.toml", "--port", port, "--url", url, command=PROBE)

    def sign_in(name):
        page = visit(url)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name=name).click()
        return page

    stranger = sign_in("bob")
    expect(stranger.get_by_text("bob@elsewhere.example has no access")).to_be_visible()
    expect(stranger.get_by_role("heading", name="Probe")).to_have_count(0)
    page = sign_in("ann")
    assert owner(page) == owner(sign_in("ann"))
    upload(page, "a.tsv", b"private")
    private = download(page)
    assert private.path().read_bytes() == b"private"
    assert stranger.request.get(private.url).status == 403
    assert "hush" not in server.log
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert page.request.get(private.url).status == 403


@pytest.mark.parametrize(
    ("claims", "allowed"),
    [
        ({"sub": "1", "email": "ANN@hospital.example", "email_verified": True}, True),
        ({"sub": "1", "email": "ann@hospital.example", "email_verified": False}, False),
        ({"sub": "1", "email": "ann@hospital.example"}, False),
        ({"sub": "1", "email": "ann@hospital.example.org", "email_verified": True}, False),
        ({"sub": "*@hospital.example"}, False),
        ({"sub": "u-42"}, True),
    ],
)
def test_the_list_takes_verified_addresses_and_ids(claims, allowed):
    allow = ("*@hospital.example", "u-42")
    sign_in = access.SignIn(server_metadata_url="", client_id="", client_secret="", allow=allow)
    assert sign_in.allows(claims) is allowed


@pytest.mark.parametrize(
    ("text", "message"), [(SIGN_IN.replace("allow", "#"), "allow: field required"), ("a b", "not valid TOML")]
)
def test_a_faulty_sign_in_file_is_explained_without_its_secret(tmp_path, text, message):
    (tmp_path / "sign-in.toml").write_text(text)
    with pytest.raises(InputError, match=message) as error:
        access.read_sign_in(tmp_path / "sign-in.toml")
    assert "hush" not in str(error.value)
