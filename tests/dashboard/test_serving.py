import os
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from graphgonet_dashboard.server import private_names, visits
from graphgonet_dashboard.server.settings import Settings
from playwright.sync_api import expect
from starlette.formparsers import MultiPartParser
from streamlit.runtime import memory_media_file_storage

from graphgonet_core.errors import InputError
from tests.dashboard.probing import PROBE, download, free_port, owner, upload

ROOT = Path(__file__).parents[2]
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "--server.port=0")
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
MARKUP = [
    "![x](/leak.png) [link](/there) <img src=/leak.png> <b>bold</b>",
    "**a** _b_ `c` ~~d~~ $e$ &amp; \\ | 试样",
    "# :red[x] :smile: :material/home: :streamlit: :+1: GO:0008150",
    "1. http://localhost/x www.site.example ann@hospital.example",
    "> a -> b <- c <-> d -- e >= f <= g ~= h",
]


def ask(url, method="GET", **headers):
    address = urlsplit(url)
    with closing(HTTPConnection(address.hostname, address.port)) as connection:
        connection.request(method, address.path or "/", headers=headers)
        with connection.getresponse() as response:
            return response


def listening(server):
    return {c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"}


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
    assert visits.BROWSER_COOKIE not in page.evaluate("document.cookie")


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


def test_a_download_is_its_own_visitors_alone_however_like_anothers(local, visit):
    files = [b"0" * 500_000 + digit + b"0" * 1_500_000 for digit in (b"1", b"2")]
    pages = [visit(local.url) for _ in files]
    for page, data in zip(pages, files, strict=True):
        upload(page, "same.tsv", data)
        expect(page.get_by_text("received")).to_be_visible()
    for button in ("Download", "Made on a click"):
        got = [download(page, button) for page in pages]
        assert [each.path().read_bytes() == data for each, data in zip(got, files, strict=True)] == [
            True,
            True,
        ]
        assert [page.request.get(got[0].url).status for page in pages] == [200, 403]
        assert ask(got[0].url).status == 403


@pytest.mark.parametrize("gone", ["spool_max_size", "_calculate_file_id"])
def test_the_server_does_not_start_if_a_private_name_has_lost_its_use(gone, monkeypatch):
    monkeypatch.setattr(memory_media_file_storage, "_calculate_file_id", None)  # to have it put back
    if gone == "spool_max_size":
        monkeypatch.delattr(MultiPartParser, gone)
    else:
        monkeypatch.setattr(
            memory_media_file_storage.MemoryMediaFileStorage, "load_and_get_id", lambda *_: "1"
        )
    with pytest.raises(InputError, match=gone):
        private_names.check_and_set()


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
    server = serve(
        "dashboard/app.py", command=STREAMLIT, folder=ROOT, env=os.environ | {"HOME": str(tmp_path)}
    )
    assert listening(server) == {"127.0.0.1"}
    assert ask(server.url, Host="site.example").status == 403
    page = visit(server.url, color_scheme="dark")
    expect(page.get_by_text("For research use only")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 23, 29)")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ([*PROBE, "--url", "https://site.example"], "--sign-in"),
        (
            [*STREAMLIT, "--server.address=127.0.0.1", "--server.headless=1", ROOT / "dashboard/app.py"],
            "top folder",
        ),
    ],
    ids=["open to strangers", "without its settings"],
)
def test_an_unsafe_server_does_not_start(command, advice, tmp_path):
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert advice in result.stderr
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


def test_the_hosted_demo_answers_to_any_name_and_in_a_frame(serve, visit):
    server = serve("hosting/streamlit_app.py", command=STREAMLIT, folder=ROOT)
    response = ask(server.url, Host="demo.example", Accept="text/html")
    assert response.status == 200 and "frame-ancestors" not in response.headers["Content-Security-Policy"]
    assert ask(f"{server.url}/_stcore/stream", Origin="https://demo.example", **WEBSOCKET).status == 101
    expect(visit(server.url).get_by_text("takes no uploads")).to_be_visible()
