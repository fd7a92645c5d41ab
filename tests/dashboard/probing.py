"""Starting probe_server.py, and using its page."""

import re
import socket
import sys
from pathlib import Path

PROBE = (sys.executable, str(Path(__file__).with_name("probe_server.py")), "serve", "--port", "0")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def owner(page):
    return page.get_by_text(re.compile("^owner ")).inner_text().split()[1]


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def download(page, button="Download"):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value
