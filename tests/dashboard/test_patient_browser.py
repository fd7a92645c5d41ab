"""The patient page in Chromium. `visit` fails any test whose pages ask something of another host."""

import csv
import hashlib
import io
import os
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from graphgonet_core import load_model
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.network.ensemble import Ensemble

MARKUP = "<img src=//x.invalid/a><b>![b](//x.invalid/b)"
GATED_SERVER = """
import os, time
from graphgonet_core.cli.main import main
from graphgonet_dashboard.widgets.patient.files import File
explain = File.explain
def held(file, *arguments):
    while file.name == "slow.tsv" and os.path.exists({gate!r}):
        time.sleep(0.02)
    return explain(file, *arguments)
File.explain = held
main()
"""
NAMES = ".st-key-calls [data-verb=open]"
BARS = ".st-key-relevance .bars .point"
BREAST = pd.read_csv(EXAMPLES / "tcga_breast_examples.tsv.gz", sep="\t", index_col=0)
TUMOUR, NORMAL = (BREAST.filter(like=barcode).iloc[:, 0] for barcode in ("A0Y5-01", "A1FC-11"))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    """The server holds the read of a file called slow.tsv for as long as this folder has a file of that name."""
    return tmp_path_factory.mktemp("gate") / "slow.tsv"


@pytest.fixture(scope="module")
def server(serve, scratch, gate, tmp_path_factory):
    """The demo model, with markup in the name of every class and term. It can write only under `scratch`."""
    model, folder = load_model(), tmp_path_factory.mktemp("models") / "markup"
    graph = replace(
        model.graph, terms=model.graph.terms.assign(name=MARKUP, definition=f"<a href=x>{MARKUP}")
    )
    names = {label: f"={name} {MARKUP}" for label, name in model.card.class_names.items()}
    ensemble = Ensemble(graph, model.ensemble.arrays, model.ensemble.recipe, model.ensemble.groups)
    replace(model, card=model.card.model_copy(update={"class_names": names}), ensemble=ensemble).save(folder)
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_DATA_HOME", "XDG_CACHE_HOME"], str(scratch))
    script = GATED_SERVER.format(gate=str(gate))
    command = sys.executable, "-c", script, "serve", "--no-browser", "--port", "0"
    return serve("--model", folder, command=command, env=os.environ | places)


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return Path(started.value.path()).read_bytes()


def tsv(**columns):
    return pd.DataFrame(columns).to_csv(sep="\t").encode()


def test_from_a_real_file_to_the_class_the_bars_and_the_subgraph(server, visit):
    page = visit(server.url)
    upload(page, "notes.txt", b"Dear colleague,\n")
    expect(page.get_by_text("has no table of expression values")).to_be_visible()
    upload(page, "rectum.tsv.gz", (EXAMPLES / "tcga_rectum_examples.tsv.gz").read_bytes())
    page.locator(NAMES).nth(1).click()
    expect(page.locator(".st-key-answer")).to_contain_text("Colorectal adenocarcinoma")
    expect(page.get_by_role("combobox", name="Sample", exact=True)).to_have_value(
        "TCGA-DY-A0XA-01A-11R-A155-07"
    )
    network, dialog = page.locator(".network[data-drawn]"), page.get_by_role("dialog")
    assert int(network.get_attribute("data-drawn")) > 5
    expect(page.locator(BARS).nth(11)).to_be_attached()

    term = page.locator(".st-key-relevance .js-plotly-plot").evaluate("plot => plot.data[0].customdata[0]")
    page.locator(BARS).first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(term)
    page.locator(BARS).first.click(force=True)
    expect(dialog).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    spot = network.evaluate("(box, term) => box.view.canvasToDOM(box.view.getPosition(term))", term)
    network.hover(position=spot)
    expect(page.locator(".vis-tooltip")).to_contain_text(f"<a href=x>{MARKUP}")
    network.click(position=spot)
    expect(dialog).to_contain_text(term)
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Model").click()
    expect(page.locator(".st-key-answer")).to_have_count(0)
    page.get_by_role("link", name="Patient").click()
    expect(network).to_be_visible()
    assert "TCGA-DY" not in page.url
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Or try an example")).to_be_visible()
    expect(page.get_by_text("TCGA-DY")).to_have_count(0)


def test_two_visitors_with_nearly_the_same_file_each_get_their_own(server, visit, scratch):
    # Over a megabyte, of equal length, and different in one digit that is far from the ends and the middle.
    changed = TUMOUR.copy()
    changed[changed.index[changed == 0][300]] = 1
    files = [
        pd.DataFrame({"Zelda-Secret": each}).to_csv(float_format="%.40f").encode()
        for each in (TUMOUR, changed)
    ]
    assert len(files[0]) == len(files[1]) > 2**20
    pages = [visit(server.url) for _ in files]
    for page, data in zip(pages, files, strict=True):
        upload(page, "patient.csv", data)
    for page, data in zip(pages, files, strict=True):
        sha256 = hashlib.sha256(data).hexdigest()
        assert sha256.encode() in download(page, "HTML report")
        page.get_by_role("tab", name="Sample quality").click()
        expect(page.get_by_text(sha256)).to_be_visible()
    with pages[0].expect_download() as started:
        click(pages[0], "PDF report")
    own, other = (page.request.get(started.value.url) for page in pages)
    assert own.body().startswith(b"%PDF") and not other.ok
    assert b"7157,TP53" in download(pages[0], "Gene mapping")
    assert [path for folder in (scratch, server.folder) for path in folder.rglob("*") if path.is_file()] == []
    assert not any(secret in server.log for secret in ("Zelda", "patient.csv", sha256, "Breast", "exception"))


def test_markup_stays_text_on_the_page_in_reports_and_in_spreadsheets(server, visit, tmp_path):
    page, name = visit(server.url), f"=1+1 {MARKUP}"
    upload(page, "<b>.tsv", tsv(**{name: TUMOUR, "Пациент 患者": NORMAL}))
    expect(page.locator(".st-key-relevance-heat-map .xtick text").first).to_contain_text("=1+1 <img")
    expect(page.locator(NAMES).first).to_have_text(name)
    assert list(csv.reader(download(page, "CSV").decode().splitlines()))[1][0] == f"'{name}"
    cells = openpyxl.load_workbook(io.BytesIO(download(page, "Excel"))).active[2]
    assert cells[0].value == name and cells[0].data_type == cells[2].data_type == "s"

    page.get_by_text("Side by side").click()
    expect(page.locator(".st-key-side-by-side .legendtext").first).to_contain_text("=1+1 <img")
    page.get_by_text("One sample", exact=True).click()
    expect(page.locator(".st-key-answer")).to_contain_text(f"=Breast invasive carcinoma {MARKUP}")
    expect(page.locator(".st-key-relevance")).to_contain_text("<img src=")
    page.get_by_role("tab", name="Similar patients").click()
    expect(page.locator(".st-key-similar-patients .legendtext").first).to_contain_text("=Breast")
    expect(page.locator("img[src*=invalid]")).to_have_count(0)

    (report := tmp_path / "report.html").write_bytes(download(page, "HTML report"))
    page.goto(report.as_uri())
    expect(page.locator(".identity dd").first).to_have_text(name)
    expect(page.locator("svg")).to_have_count(1)
    expect(page.locator("img, b, script")).to_have_count(0)


def test_files_can_be_added_or_forgotten_while_another_is_being_read(server, visit, gate):
    page = visit(server.url)
    gate.touch()
    upload(page, "slow.tsv", tsv(First=TUMOUR))
    expect(page.get_by_text("Reading and explaining")).to_be_visible()
    with page.expect_response(lambda response: "upload_file" in response.url):
        upload(page, "quick.tsv", tsv(Second=NORMAL))
    gate.unlink()
    page.get_by_text("All samples", exact=True).click()  # if the first read ended sooner, Second is open
    expect(page.locator(NAMES)).to_have_text(["First", "Second"])

    gate.touch()
    upload(page, "slow.tsv", tsv(Third=TUMOUR))
    expect(page.get_by_text("Reading and explaining")).to_be_visible()
    click(page, "Forget")
    expect(page.get_by_text("Or try an example")).to_be_visible()
    gate.unlink()
    upload(page, "last.tsv", tsv(Fourth=TUMOUR, Fifth=NORMAL))
    expect(page.locator(NAMES)).to_have_text(["Fourth", "Fifth"])


def test_a_file_on_its_way_outlasts_the_answer_to_the_one_before(server, visit, gate):
    page, held = visit(server.url), []
    gate.touch()
    upload(page, "slow.tsv", tsv(First=TUMOUR))
    expect(page.get_by_text("Reading and explaining")).to_be_visible()
    page.route("**/upload_file/**", lambda route: held.append(route))
    upload(page, "large.tsv", tsv(Second=NORMAL))
    gate.unlink()
    expect(page.locator(".st-key-answer")).to_be_visible()
    expect(page.get_by_text("large.tsv")).to_be_visible()
    held[0].continue_()
    expect(page.locator(".st-key-sample-name")).to_contain_text("Second")
    page.get_by_text("All samples", exact=True).click()
    expect(page.locator(NAMES)).to_have_text(["First", "Second"])


def test_nothing_that_was_loaded_typed_or_chosen_is_lost(server, visit):
    page, long = visit(server.url, viewport={"width": 1280, "height": 800}), "Ward-7-" * 12
    click(page, "Average of")
    expect(page.locator(".st-key-answer")).to_be_visible()
    upload(page, "letter.pdf", b"%PDF-1.7")
    expect(page.get_by_text("was refused")).to_be_visible()
    upload(page, "two.tsv", tsv(**{f"{long}B": NORMAL, f"{long}A": TUMOUR}))
    names = page.locator(NAMES)
    expect(names).to_have_count(3)
    expect(page.get_by_text("was refused")).to_be_visible()
    assert names.last.evaluate("name => name.scrollWidth <= name.parentElement.clientWidth")

    # By keyboard: the exports come before the table, and Tab passes through it without opening a sample.
    page.get_by_role("button", name="All reports").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(names.last).to_have_text(f"{long}B")
    for key in ["Tab"] * 5 + ["ArrowDown"]:
        page.keyboard.press(key)
    expect(names.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-sample-name")).to_contain_text(f"{long}A")
    expect(page.get_by_text("Refused:")).to_be_visible()

    choose(page, "Why this type", "Rather than =Lung adeno")
    expect(page.locator(".st-key-row-why")).to_contain_text("rather than =Lung adenocarcinoma")
    choose(page, "Biopsy site", "Liver")
    choose(page, "Your differential", "=Pancreatic")
    expect(page.locator("table.differential")).to_contain_text("Pancreatic")
    page.keyboard.press("Escape")
    click(page, "Case details")
    page.get_by_label("Case number").fill("H27-9")
    page.get_by_label("Comment").fill("Zelda's comment")
    click(page, "Save")
    expect(page.locator(".st-key-sample-name")).to_contain_text("Case H27-9")
    page.get_by_text("Side by side").click()
    choose(page, "Second sample", f"{long}B")
    expect(page.locator(".st-key-row-pair")).to_contain_text("Resembles normal")

    page.get_by_role("link", name="Model").click()
    expect(page.locator(".st-key-toolbar")).to_have_count(0)
    page.get_by_role("link", name="Patient").click()
    expect(page.get_by_role("combobox", name="Second sample")).to_have_value(f"{long}B")
    click(page, "Download")
    assert download(page, "Numbers (CSV)").decode().splitlines()[0].endswith(f"{long}A,{long}B")
    page.keyboard.press("Escape")
    page.get_by_text("One sample", exact=True).click()
    expect(page.locator(".st-key-row-why")).to_contain_text("rather than =Lung adenocarcinoma")
    page.get_by_text("All samples", exact=True).click()
    expect(names.last).to_have_text(f"{long}B")
    click(page, "Remove 2,")
    expect(names).to_have_count(2)

    archive = zipfile.ZipFile(io.BytesIO(download(page, "All reports")))
    calls = pd.read_csv(archive.open("calls.csv"))
    assert calls["File"].tolist()[1:] == ["two.tsv", "letter.pdf"] and calls["Site"][1] == "liver"
    report = archive.read(archive.namelist()[3]).decode()
    assert all(text in report for text in ("Case H27-9", "s comment", "Pancreatic"))
    assert "Zelda" not in server.log and "H27" not in page.url


def test_no_label_leaves_its_chart_on_a_phone(server, visit):
    page = visit(server.url, viewport={"width": 390, "height": 800})
    upload(page, "two.tsv", tsv(Tumour=TUMOUR, Normal=NORMAL))
    labels_fit = """(key) => {
      const chart = document.querySelector(`.st-key-${key}`);
      const labels = [...(chart?.querySelectorAll(".ytick text, .annotation-text") ?? [])];
      const edge = chart?.getBoundingClientRect().left - 1;
      return labels.length > 5 && labels.every((label) => label.getBoundingClientRect().left >= edge);
    }"""
    for view, key in {"Side by side": "side-by-side", "One sample": "relevance"}.items():
        page.get_by_text(view, exact=True).click()
        expect(page.locator(f".st-key-{key} .bars .point").first).to_be_attached()
        assert page.evaluate(labels_fit, key)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
