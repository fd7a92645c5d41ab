"""How fast the dashboard answers in Chromium, and how its server bears many visitors.

    python benchmarks/browser.py [--data DIR]

The baseline is a bare Streamlit app: an upload box, a button and a three-bar Plotly chart, with no computing.
The crowd speaks Streamlit's own protocol, since twenty browsers on one machine would measure the browsers.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import psutil
import requests
from graphgonet_dashboard.widgets.patient.examples import examples
from playwright.sync_api import Browser, Page, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from graphgonet_core import load_model
from graphgonet_core.profiles import Upload

REAL_FILES = {"0152*htseq*": "GBM", "5d6d*FPKM*": "LUAD", "unc.edu.005a*": "KIRC", "unc.edu.00b3*": "NORMAL"}
BARE_APP = """
import plotly.graph_objects as go, streamlit as st
if st.file_uploader("Upload", key=str(st.session_state.setdefault("n", 0))):
    st.button("Forget", on_click=lambda: st.session_state.update(n=st.session_state.n + 1))
    st.plotly_chart(go.Figure(go.Bar(y=[1, 2, 3])), key="relevance")
"""
BARS, UPLOAD_BOX = ".st-key-relevance .bars .point", "input[type=file]"

# Resolves to the milliseconds from the visitor's last input to the page's last change, once all is quiet.
WATCH = """() => { window.settled = new Promise((resolve, reject) => {
  setTimeout(reject, 30000, new Error("The page did not change, or did not come to rest."));
  let start, end, timer;
  const finish = () => {
    if (!document.querySelector("[data-test-script-state=notRunning]")) return (timer = setTimeout(finish, 100));
    observer.disconnect();
    resolve(end - start);
  };
  const observer = new MutationObserver(() => {
    end = performance.now();
    clearTimeout(timer);
    if (start) timer = setTimeout(finish, 1000);
  });
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, (event) => (start = event.timeStamp), true);
  observer.observe(document.querySelector("[data-testid=stMain]"), { childList: true, subtree: true });
}); }"""


class Case(NamedTuple):
    upload: Upload
    truth: str  # words that the right answer has


def cases(data: Path | None) -> list[Case]:
    model = load_model()
    if data:
        paths = {next((data / "files").glob(pattern)): label for pattern, label in REAL_FILES.items()}
        labelled = [(Upload(path.name, path.read_bytes()), label) for path, label in paths.items()]
    else:
        labelled = [(each.files()[0], each.label) for each in examples(model) if each.real and each.label]
    answers = model.card.class_names | {"NORMAL": "Resembles normal"}
    return [Case(upload, answers[label]) for upload, label in labelled]


@contextmanager
def serving(*arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    with subprocess.Popen([sys.executable, "-u", *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            yield url, psutil.Process(server.pid)
        finally:
            server.kill()


def seconds(page: Page, act: Callable[[], Any], until: str) -> float:
    """From an action until an element is in the page, looked for at every frame."""
    start = time.perf_counter()
    act()
    page.wait_for_function("selector => document.querySelector(selector)", arg=until)
    elapsed = time.perf_counter() - start
    page.wait_for_timeout(700)
    return elapsed


def until_drawn(page: Page, act: Callable[[], Any]) -> float:
    """From a click or key until everything that it changes is drawn."""
    page.evaluate(WATCH)
    act()
    return page.evaluate("window.settled") / 1000


def tour(page: Page) -> dict[str, float]:
    """Every tab of a patient, and every other page with its main control."""
    times = {}
    for name in reversed(page.get_by_role("tab").all_inner_texts()):
        times[f"Tab: {name}"] = until_drawn(page, page.get_by_role("tab", name=name).click)

    def enter(role: Any, name: str, text: str) -> None:
        box = page.get_by_role(role, name=name).first
        box.fill(text)
        box.press("Enter")

    controls = {
        "Model": {},
        "Terms": {"a class": lambda: enter("combobox", "Class", "Uveal")},
        "Clusters": {"the cut": lambda: page.get_by_role("slider").press("ArrowRight")},
        "Search": {
            "words": lambda: enter("searchbox", "Term", "cell cycle"),
            "a match": lambda: page.locator(".text-table a").nth(1).click(),
        },
        "Gene modules": {},
        "Validation": {"a study": lambda: page.get_by_role("radio", name="Recipes").click()},
        "Patient": {},
    }
    for name, own in controls.items():
        link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).first
        times[f"Page: {name}"] = until_drawn(page, link.click)
        times |= {f"{name}: {control}": until_drawn(page, act) for control, act in own.items()}
    return times


def walk(browser: Browser, arguments: list[str], upload: Upload, *, bare: bool) -> dict[str, float]:
    """One visitor's way through a server that has just been started."""
    page, start = browser.new_page(viewport={"width": 1366, "height": 768}), time.perf_counter()
    with serving(*arguments) as (url, _):
        page.goto(url)
        page.wait_for_selector(UPLOAD_BOX, state="attached")
        times = {"Start to first page": time.perf_counter() - start}
        page.wait_for_timeout(3000)  # the time it takes to pick a file
        file = {"name": upload.name, "mimeType": "text/plain", "buffer": upload.data}

        def send() -> float:
            return seconds(page, lambda: page.set_input_files(UPLOAD_BOX, file), BARS)

        def forget() -> float:
            button = page.get_by_role("button", name="Forget").first.element_handle()
            return seconds(page, lambda: button.click(force=True), "body:not(:has(.st-key-relevance))")

        times["First upload to drawn chart"] = send()
        rounds = [(forget(), send()) for _ in range(5)]
        times["Control: forget"], times["Later upload to drawn chart"] = map(
            median, zip(*rounds, strict=True)
        )
        if not bare:
            times |= tour(page)
    page.close()
    return times


class Visitor:
    """Does what a browser does to upload a file, short of drawing."""

    def __init__(self, url: str, stack: ExitStack) -> None:
        self._url, self._http = url, stack.enter_context(requests.Session())
        self._http.trust_env = False
        token = self._http.get(f"{url}/_stcore/health").cookies["_streamlit_xsrf"]
        self._http.headers["X-Xsrftoken"] = token
        address = f"ws{url.removeprefix('http')}/_stcore/stream"
        self._socket = stack.enter_context(connect(address, max_size=None, proxy=None, compression=None))
        self._run(BackMsg())

    def upload(self, case: Case) -> tuple[float, bool]:
        """The seconds until the whole page has arrived, and whether it gives the true class."""
        start, request, message = time.perf_counter(), BackMsg(), BackMsg()
        request.file_urls_request.request_id = str(uuid.uuid4())
        request.file_urls_request.file_names.append(case.upload.name)
        self._socket.send(request.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]
        files = {"file": (case.upload.name, case.upload.data)}
        self._http.put(self._url + urls.upload_url, files=files).raise_for_status()
        widget = message.rerun_script.widget_states.widgets.add(id=self._shown("file_uploader")[0].id)
        widget.file_uploader_state_value.uploaded_file_info.add(file_id=urls.file_id, name=case.upload.name)
        self._run(message)
        page = "".join(element.body for element in self._shown("html"))
        answer = page.partition('class="finding"')[2].partition("</strong>")[0]
        return time.perf_counter() - start, case.truth.casefold() in answer.casefold()

    def forget(self) -> None:
        message, button = BackMsg(), next(each for each in self._shown("button") if "Forget" in each.label)
        message.rerun_script.widget_states.widgets.add(id=button.id, trigger_value=True)
        self._run(message)

    def _run(self, message: BackMsg) -> None:
        message.rerun_script.SetInParent()
        self._socket.send(message.SerializeToString())
        self._elements = []
        while not (reply := self._receive()).HasField("script_finished"):
            self._elements.append(reply.delta.new_element)

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self._socket.recv(timeout=120))

    def _shown(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self._elements if element.HasField(kind)]


def crowd(arguments: list[str], files: list[Case], visitors: int, uploads: int) -> None:
    with serving(*arguments) as (url, server), ExitStack() as stack, ThreadPoolExecutor(visitors) as pool:
        people = [Visitor(url, stack) for _ in range(visitors)]
        alone = [(people[0].upload(case)[0], people[0].forget())[0] for case in files * 2][len(files) :]
        pending = [pool.submit(each.upload, case) for each, case in zip(people, cycle(files))]
        peak = 0
        while not all(each.done() for each in pending):
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.02)
        times, right = zip(*(each.result() for each in pending), strict=True)
        slow = np.quantile(times, 0.95)
        print(f"\n{visitors} visitors at once: {sum(right)} right; 95% within {slow:.2f} s, which is")
        print(
            f"{slow / np.mean(alone):.1f} x one visitor alone ({np.mean(alone):.2f} s); peak {peak / 1e6:.0f} MB"
        )
        memory, right = [], 0
        for case in islice(cycle(files), uploads):
            people[0].forget()
            right += people[0].upload(case)[1]
            memory.append(server.memory_info().rss / 1e6)
        quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory, 4))
        print(f"{uploads} uploads in turn: {right} right; median MB in each quarter: {quarters}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder whose files/ holds real GDC and TCGA files")
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--uploads", type=int, default=200)
    options = parser.parse_args()
    files = cases(options.data)
    app = ["-c", "from graphgonet_core.cli.main import main; main()", "serve", "--no-browser", "--port", "0"]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "bare.py").write_text(BARE_APP)
        flags = [
            "server.port=0",
            "server.address=127.0.0.1",
            "server.headless=1",
            "browser.gatherUsageStats=0",
            "logger.hideWelcomeMessage=0",  # it has the port
        ]
        bare = ["-m", "streamlit", "run", str(script), *(f"--{flag}" for flag in flags)]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        floor, times = (walk(browser, each, files[0].upload, bare=each is bare) for each in (bare, app))
    print(f"{'':30}{'seconds':>8}{'bare app':>10}{'ratio':>7}")
    for name, value in times.items():
        beside = f"{floor[name]:10.2f}{value / floor[name]:7.1f}" if name in floor else ""
        print(f"{name:30}{value:8.2f}{beside}")
    crowd(app, files, options.visitors, options.uploads)


if __name__ == "__main__":
    main()
