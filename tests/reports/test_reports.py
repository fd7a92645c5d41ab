import io
import re
import zipfile
from dataclasses import replace
from html import unescape

import pytest
from graphgonet_dashboard.widgets.patient.examples import examples
from pypdf import PdfReader
from typer.testing import CliRunner

from graphgonet_core import InputError, read_profiles
from graphgonet_core.cli.main import app
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.reports import html_report, pdf_report, zipped_reports

RECTUM = EXAMPLES / "tcga_rectum_examples.tsv.gz"


@pytest.fixture(scope="module")
def rectum(demo_model):
    return demo_model.explain(read_profiles(RECTUM))[0]


def pdf_text(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


def texts(explanation):
    html = unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", html_report(explanation).decode(), flags=re.S))
    return pdf_text(pdf_report(explanation)), " ".join(html.split())


def test_a_latin_report_needs_no_east_asian_font(rectum):
    pages = PdfReader(io.BytesIO(pdf_report(rectum))).pages
    kinds = {font.get_object()["/Subtype"] for page in pages for font in page["/Resources"]["/Font"].values()}
    assert "/TrueType" in kinds and "/Type0" not in kinds


def test_both_reports_hold_the_result(rectum):
    evidence, card = rectum.evidence, rectum.model.card
    for text in texts(rectum):
        for part in [
            *(
                rectum.sample,
                "Colorectal adenocarcinoma (COADREAD)",
                "research use only",
                "Precision",
                "Key genes",
            ),
            *(evidence.terms[0].name[:60], f"{evidence.score:+.2f}", "How the terms are related"),
            *(rectum.receipt.sha256, card.ontology_version, f"{card.training_sizes['COADREAD']} samples"),
        ]:
            assert part in text
        assert not re.search(r"100(\.0)?%", text)


def test_a_sample_out_of_scope_names_no_class(demo_model):
    noise = examples(demo_model)[-1]
    (declined,) = demo_model.explain(read_profiles(noise.files()[0], unit=noise.unit))
    for text in texts(declined):
        assert "Out of scope" in text and declined.receipt.sha256 in text
        assert not any(
            name in text for name in [*demo_model.card.class_names.values(), "Probab", "Relevance"]
        )


@pytest.mark.parametrize(
    "name", ["Ασθενής", "Пациент", "患者さん", "환자", '<img src="x.png"/>&amp;</title>']
)
def test_any_name_stays_text(rectum, name):
    assert all(f"Sample {name}" in text for text in texts(replace(rectum, sample=name)))


def test_a_long_name_does_not_lengthen_the_pdf(rectum):
    pdf = pdf_report(replace(rectum, sample="x" * 100_000))
    assert len(PdfReader(io.BytesIO(pdf)).pages) == 2 and rectum.receipt.sha256 in pdf_text(pdf)


def test_the_zip_keeps_samples_of_one_name_apart(rectum):
    archive = zipfile.ZipFile(io.BytesIO(zipped_reports([replace(rectum, sample="../a")] * 2)))
    assert archive.namelist() == ["calls.csv", "1_a.pdf", "1_a.html", "2_a.pdf", "2_a.html"]


def test_the_command(tmp_path, rectum):
    def report(name, *options):
        return CliRunner().invoke(app, ["report", str(RECTUM), "--out", str(tmp_path / name), *options])

    assert "Colorectal" in report("a.PDF", "--sample", rectum.sample.lower()).stdout
    assert rectum.sample in pdf_text((tmp_path / "a.PDF").read_bytes())
    for message, arguments in {
        "already exists": ["a.PDF", "--sample", rectum.sample],
        "several samples": ["b.html"],
        "no sample 'x'": ["b.html", "--sample", "x"],
        "must end in": ["b.docx"],
    }.items():
        error = report(*arguments).exception
        assert isinstance(error, InputError) and message in str(error)
    assert [path.name for path in tmp_path.iterdir()] == ["a.PDF"]
