"""What a report says, and in what order, whatever its format."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from graphgonet_core.explanation.differential import candidates, find_types
from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.explanation.markers import marker_panel
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import term_wording, wording
from graphgonet_core.reports import parts
from graphgonet_core.reports.case import Case
from graphgonet_core.reports.pictures import Picture, subgraph_picture

NOTICE = "For research use only: not for diagnosis or treatment decisions."
BARS_ON_PAGE_ONE = 6
Body = Mapping[str, str] | parts.Differential | parts.Bars | parts.Strips | Picture


class Section(NamedTuple):
    title: str
    body: Body
    note: str = ""


class Report(NamedTuple):
    """Page one runs from the `title` to the line that the `signatory` signs. The `details` follow it."""

    title: str
    sample: str
    date: str
    identity: Mapping[str, str]
    answer: parts.Answer
    findings: list[Section]
    closing: Mapping[str, str]
    signatory: str
    details: list[Section]


def compose(explanation: Explanation, case: Case) -> Report:
    model, clinical = explanation.model, explanation.clinical
    identity = {
        "Sample": explanation.sample,
        "Specimen": case.specimen.strip(),
        "Biopsy site": (clinical.site or "").capitalize(),
        "Sex": (clinical.sex or "").capitalize(),
    }
    closing = {"Not considered": wording.unnamed_types(model), "Comment": case.comment.strip()}
    return Report(
        f"Case {case.number.strip()}" if case.number.strip() else "Tumour type report",
        explanation.sample,
        f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        {name: value or "Not given" for name, value in identity.items()},
        parts.answer(explanation),
        _findings(explanation, find_types(model, case.differential)),
        {name: text for name, text in closing.items() if text},
        case.signatory.strip(),
        _details(explanation),
    )


def _findings(explanation: Explanation, named: tuple[str, ...]) -> list[Section]:
    model, call = explanation.model, explanation.call
    labels = candidates(explanation, named)
    panel, sections = marker_panel(explanation, labels), []
    if call.label is not None:
        differential = parts.differential(explanation, named, panel)
        bars = parts.relevance_bars(model, explanation.evidence, BARS_ON_PAGE_ONE)
        sections += [
            Section("Differential", differential, wording.differential_key(panel)),
            Section("Why this call", bars, term_wording.evidence_summary(model, explanation.evidence)),
        ]
    if any(level.measured for level in panel.levels):
        strips = parts.marker_strips(model, panel.brief, labels)
        sections.append(Section("Markers, by RNA", strips, wording.markers_key(explanation, labels)))
    return sections


def _details(explanation: Explanation) -> list[Section]:
    model, label = explanation.model, explanation.call.label
    sections = []
    method = {"Method": wording.METHOD}
    if label is not None:
        if len(genes := key_genes(explanation)):
            strips = parts.key_gene_strips(model.card.class_names[label], genes)
            note = f"{term_wording.key_genes_summary(genes)} {term_wording.genes_key(model)}"
            sections.append(Section("Key genes", strips, note))
        subgraph = subgraph_picture(model, explanation.evidence)
        sections += [
            Section("How the terms are related", subgraph, term_wording.SUBGRAPH_KEY),
            Section("This type in the model's own test patients", wording.type_facts(model, label)),
        ]
        method["The bars"] = term_wording.bars_key(explanation.evidence)
        method["Types considered"] = "; ".join(sorted(model.card.class_names.values()))
    return [
        *sections,
        Section("How the file was read", wording.quality_facts(explanation)),
        Section("Method and versions", method | wording.version_facts(model)),
    ]
