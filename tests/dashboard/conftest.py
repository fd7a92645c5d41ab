"""Real servers on loopback, and real Chromium to visit them."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

SERVE = (sys.executable, "-c", "from graphgonet_core.cli.main import main; main()", "serve", "--no-browser")
PATIENCE = 60  # seconds


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    folder: Path  # its working directory
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """`serve(*options)` starts `graphgonet serve` on a free port, until the module's tests are over."""
    with ExitStack() as running:

        def start(*options, command=(*SERVE, "--port", "0"), env=None, folder=None):
            folder = folder or tmp_path_factory.mktemp("server")
            log = tmp_path_factory.mktemp("log") / "server.log"
            with log.open("w") as output:
                arguments = [*command, *map(str, options)]
                process = subprocess.Popen(arguments, cwd=folder, env=env, stdout=output, stderr=output)
            running.callback(process.wait)
            running.callback(process.kill)
            deadline = time.monotonic() + PATIENCE
            while not (announced := re.search(r"is at (\S+) ", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            return Server(announced[1], process, folder, log)

        yield start


@pytest.fixture(scope="module")
def browser():
    """The Chromium on the PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        # No name resolves, so even a faulty page cannot reach past this machine.
        closed = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        chromium = playwright.chromium.launch(executable_path=path, args=[closed])
        yield chromium
        chromium.close()


@pytest.fixture
def outside_requests():
    """What pages asked of other hosts, or were stopped from doing. A test that leaves any here fails."""
    requests = []
    yield requests
    assert requests == []


@pytest.fixture
def visit(browser, outside_requests):
    """`visit(url, **context_options)` opens the page as a new visitor, with cookies of their own."""

    def record_request(request):
        url = urlsplit(request.url)
        if url.scheme in {"http", "https"} and url.hostname not in {"127.0.0.1", "localhost"}:
            outside_requests.append(request.url)

    def record_refusal(message):
        if "Content Security Policy" in message.text:
            outside_requests.append(message.text)

    with ExitStack() as visitors:

        def open_page(url, **options):
            context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
            visitors.callback(context.close)
            context.set_default_timeout(PATIENCE * 1000)
            context.on("request", record_request)
            context.on("console", record_refusal)
            page = context.new_page()
            page.goto(url)
            return page

        yield open_page
