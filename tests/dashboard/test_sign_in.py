"""Sign-in from a browser, under a path. Where nginx is installed, through the manual's settings, with TLS."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.dashboard.oidc_provider import GROUPS, TENANT, Provider
from tests.dashboard.probing import PROBE, download, free_port, owner, upload

NGINX = shutil.which("openssl") and (shutil.which("nginx") or shutil.which("/usr/sbin/nginx"))
MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"


@contextmanager
def nginx(folder, port, app_port):
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1].replace("8501", str(app_port))
    temporary = "".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {temporary} server {{ "
        f"listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {location} }} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-e", "stderr", "-c", "nginx.conf"]) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def site(serve, provider, tmp_path_factory):
    folder, app_port = tmp_path_factory.mktemp("site"), free_port()
    port = free_port() if NGINX else app_port
    url = f"{'https' if NGINX else 'http'}://127.0.0.1:{port}/tumours"

    def configure(allow=("*@hospital.example",), path=""):
        (folder / "sign-in.toml").write_text(
            f'server_metadata_url = "{provider}{path}/.well-known/openid-configuration"\n'
            f'client_id = "graphgonet"\nclient_secret = "hush"\nallow = {json.dumps(allow)}'
        )

    configure()
    server = serve("--sign-in", folder / "sign-in.toml", "--port", app_port, "--url", url, command=PROBE)
    with nginx(folder, port, app_port) if NGINX else nullcontext():
        yield SimpleNamespace(url=url, configure=configure)
    assert "hush" not in server.log and "Traceback" not in server.log


@pytest.fixture
def stranger(site, visit):
    site.configure()
    return visit(site.url, ignore_https_errors=True)


def sign_in(page, name):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name=name).click()
    return page


def test_signing_out_ends_every_tab_download_and_upload(site, stranger, visit):
    stranger.goto(f"{site.url}/markup?kept=1")
    first = sign_in(stranger, "ann")
    expect(first).to_have_url(f"{site.url}/markup?kept=1")
    second = first.context.new_page()
    second.goto(site.url)
    with second.expect_request(re.compile("upload_file")) as uploading:
        upload(second, "a.tsv", b"1" * 2_000_000)
    private = download(second)
    assert private.path().stat().st_size == 2_000_000
    elsewhere = sign_in(visit(site.url, ignore_https_errors=True), "ann")
    assert owner(elsewhere) == owner(second)
    assert elsewhere.request.get(private.url).status == 403
    cookies = first.context.cookies()
    assert all(cookie["secure"] for cookie in cookies) or not NGINX

    first.get_by_role("button", name="Sign out").click()
    for tab in (second, elsewhere):
        expect(tab.get_by_role("button", name="Sign in")).to_be_visible()
    first.get_by_role(
        "link", name="Back to the app"
    ).click()  # it has been to the provider, to sign out there too
    expect(first.get_by_role("button", name="Sign in")).to_be_visible()
    first.context.add_cookies(cookies)
    assert first.request.get(private.url).status == 403
    assert first.request.put(uploading.value.url).text() == "Sign in first."


def test_each_failure_has_its_own_message_and_a_way_back(site, stranger):
    for name, message in [
        ("cancel", "permission was refused"),
        ("eve", "do not accept each other"),
        ("cyd", "has not verified cyd@hospital.example"),
        ("bob", "<b>bob</b>@elsewhere.example has no access"),
    ]:
        expect(sign_in(stranger, name).get_by_role("alert")).to_contain_text(message)
    site.configure(path="/down")
    stranger.get_by_role("button", name="Sign in").click()
    expect(stranger.get_by_role("alert")).to_contain_text("is not answering")
    stranger.context.clear_cookies()
    stranger.goto(f"{site.url}/oauth2callback?code=old&state=old")
    expect(stranger.get_by_role("alert")).to_contain_text("took too long")


def test_a_long_entra_token_gets_in_and_the_list_changes_without_a_restart(site, stranger):
    expect(sign_in(stranger, "dev").get_by_text(f"entra:{TENANT}/0d")).to_be_visible()
    site.configure([f"entra:{TENANT}/{GROUPS[-1]}"])
    stranger.reload()
    expect(stranger.get_by_text("Signed in as dev@hospital.example")).to_be_visible()
    site.configure()
    expect(stranger.get_by_role("alert").filter(has_text="has no access")).to_be_visible()
