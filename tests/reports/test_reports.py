import csv
import io
import re
import zipfile
from dataclasses import replace
from html import unescape
from typing import get_args

import pytest
from pypdf import PdfReader

from graphgonet_core.figures import wording
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.calls import Background, Cause, Family
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.track_record import TrackRecord
from graphgonet_core.reports import Case, html_report, parts, pdf_report, zipped_reports
from graphgonet_core.reports.fonts import REGULAR, text_width, wrap

CASE = Case(
    "H27-0042", "Core biopsy, block A2", "Gland-forming, with necrosis.", "Dr Müller", ("LUAD", "PAAD")
)


@pytest.fixture(scope="module")
def rectum(demo_model):
    return demo_model.explain(EXAMPLES / "tcga_rectum_examples.tsv.gz")[0]


def called(explanation, **call):
    return replace(explanation, call=replace(explanation.call, **call))


def pdf_pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def html_text(html):
    return " ".join(unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", html, flags=re.S)).split())


def first_pages(explanation, case=CASE):
    """Page one of the PDF, and as much of the HTML."""
    html = html_report(explanation, case).decode().split('<div class="details">')[0]
    return pdf_pages(pdf_report(explanation, case))[0], html_text(html)


def test_page_one_has_all_that_a_board_needs(rectum):
    sample = called(rectum, status="confident", background=Background("liver", 0.42))
    for text in first_pages(replace(sample, clinical=Clinical("liver", "male"))):
        for part in [
            *("Case H27-0042", rectum.sample, CASE.specimen, CASE.comment, CASE.signatory, "Liver", "Male"),
            *("Colorectal adenocarcinoma, in about 40% liver", "Next step", "Sample quality"),
            *("Lung adenocarcinoma", "Pancreatic adenocarcinoma", "Stains to try", "TTF-1"),
            *(rectum.evidence.groups[0][0].heading, f"{rectum.evidence.score:+.2f}"),
            *("ESR1", "ERBB2", "SATB2", "Ki-67", "not a stain", "no advice on treatment"),
            *("Confident calls like this were right in", "cannot name", "meningioma", "research use only"),
        ]:
            assert part in text
        assert not re.search(r"100(\.0)?%|Uncertain|[Bb]ias|[Rr]ecall|[Rr]eceipt", text)


def test_the_method_and_versions_follow(rectum):
    card = rectum.model.card
    for text in " ".join(pdf_pages(pdf_report(rectum))[1:]), html_text(html_report(rectum).decode()):
        for part in [rectum.sample, "Key genes", "How the terms are related", "Sensitivity", "(COADREAD)"]:
            assert part in text
        assert rectum.receipt.sha256 in text and card.ontology_version in text


def test_the_bars_of_page_one_add_up_to_the_score(rectum):
    *rows, total = parts.relevance_bars(rectum.model, rectum.evidence, 3).rows
    values = [float(row.value.replace("–", "-")) for row in rows]
    assert len(rows) == 5 and sum(values) == pytest.approx(float(total.value), abs=0.03)


@pytest.mark.parametrize(("limit", "missed"), [(0.2, "under about 20% of"), (None, "a small part of")])
def test_a_normal_result_says_what_it_would_miss(rectum, limit, missed):
    normal = called(rectum, label="NORMAL", candidates=("NORMAL",), tissue="kidney", detection_limit=limit)
    for text in first_pages(normal):
        assert "No tumour signal found. Resembles normal kidney" in text
        assert "does not rule out disease" in text and f"{missed} the sample would be missed" in text


def test_a_normal_result_in_doubt_promises_less(rectum):
    normal = called(rectum, status="uncertain", label="NORMAL", tissue="cervix", detection_limit=0.3)
    assert wording.finding(called(normal, cause="background")).startswith("No clear tumour signal.")
    untested = called(normal, cause="unvalidated")
    assert "30%" not in wording.grounds(untested) and "Rely on histology" in wording.next_step(untested.call)


def test_family_lead_and_swap_are_on_page_one(rectum):
    sample = called(
        rectum, family=Family("Digestive", 0.97), resembles="MESO", expressed_sex="male", possible_swap=True
    )
    for text in first_pages(replace(sample, clinical=Clinical(sex="female"))):
        assert "Digestive (97.0%)" in text and "reference profile of mesothelioma" in text
        assert (
            "Possible sample swap. The patient is given as female, but the sample's expression is male"
            in text
        )
        assert "Confirm the sample's identity" in text


def test_every_cause_has_its_own_next_step(rectum):
    calls = [replace(rectum.call, status="confident", cause=cause) for cause in get_args(Cause)]
    assert len({wording.next_step(call) for call in calls}) == len(calls)


def test_the_track_record_says_whose_samples_it_counts(rectum, monkeypatch):
    def line(record):
        monkeypatch.setattr(type(rectum.model), "track_record", lambda model, call: record)
        return wording.answer_facts(rectum).get("Track record")

    assert "98 of 100 (98.0%) samples from other laboratories (12 studies)" in line(TrackRecord(98, 100, 12))
    assert "own cohort; untested in other laboratories" in line(TrackRecord(98, 100, 0))
    assert line(None) is None


def test_a_sample_out_of_scope_names_no_type_and_has_a_next_step(rectum):
    declined = called(
        rectum, status="out_of_scope", label=None, candidates=(), cause="unfamiliar", reason="Odd."
    )
    for text in " ".join(pdf_pages(pdf_report(declined))), html_text(html_report(declined).decode()):
        assert "cannot name this sample" in text and "Review the histology" in text and "CDX2" in text
        assert not any(
            name in text for name in [*rectum.model.card.class_names.values(), "Probab", "Relevance"]
        )


def test_a_model_of_another_kind_has_a_report(leukaemia, leukaemia_model):
    explanation = leukaemia_model.explain(leukaemia.profiles.take([0]))[0]
    for text in first_pages(explanation, Case()):
        assert "CD79a" in text and "cannot name anything outside its 2 types" in text and "Stains" not in text


@pytest.mark.parametrize("name", ["Ασθενής", "Пациент Łukasz", '<img src="x.png"/>&amp;</title> (\\)'])
def test_a_users_text_stays_text(rectum, name):
    for text in first_pages(replace(rectum, sample=name), Case(name, name, name, name)):
        assert text.count(name) >= 5 and "left out" not in text


@pytest.mark.parametrize(
    ("name", "shown", "notice"),
    [("患者さん", "患者さん", "left out if your PDF reader"), ("สมชาย-7", "[left out]-7", "cannot show")],
)
def test_the_pdf_says_which_scripts_it_may_leave_out(rectum, name, shown, notice):
    pdf, html = first_pages(replace(rectum, sample=name))
    assert shown in pdf and notice in pdf and name in html and "left out" not in html


def test_long_text_is_wrapped_whole_and_stays_on_page_one(rectum):
    name, comment = "x" * 200 + "-end", "Seen at the board. " * 60 + "Last word."
    pdf, _ = first_pages(replace(rectum, sample=name), Case(comment=comment))
    assert name in pdf.replace(" ", "") and comment in pdf and "Signature" in pdf
    endless = pdf_pages(pdf_report(replace(rectum, sample="x" * 100_000), Case(comment="y\n" * 100_000)))
    assert len(endless) <= 3 and endless[0].count("the rest is in the HTML report") == 2


def test_no_line_is_wider_than_its_place():
    text = "regulation of transmembrane-receptor-protein-serine/threonine-kinase signalling Пациент"
    lines = wrap(text, 80, REGULAR, 8)
    assert max(text_width(line, REGULAR, 8) for line in lines) <= 80
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_the_zip_keeps_samples_of_one_name_apart_and_lists_refusals(rectum):
    samples = [replace(rectum, sample="../a")] * 2
    archive = zipfile.ZipFile(
        io.BytesIO(zipped_reports(samples, [CASE, Case()], [("notes.pdf", "No table.")]))
    )
    assert archive.namelist() == ["1_a.pdf", "1_a.html", "2_a.pdf", "2_a.html", "calls.csv"]
    assert [CASE.number.encode() in archive.read(f"{number}_a.html") for number in (1, 2)] == [True, False]
    rows = list(csv.DictReader(archive.read("calls.csv").decode("utf-8-sig").splitlines()))
    assert [row["Case"] for row in rows] == [CASE.number, "", ""]
    assert [rows[2][column] for column in ("Outcome", "File", "Reason")] == [
        "Refused",
        "notes.pdf",
        "No table.",
    ]
