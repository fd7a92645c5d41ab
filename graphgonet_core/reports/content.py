"""What a report says, whatever its format. All of it is plain text."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.tables import key_genes
from graphgonet_core.reports.pictures import Picture, bars_picture, genes_picture, subgraph_picture

NOTICE = "GraphGONet report. For research use only: not for diagnosis or treatment decisions."
SHADES = {"confident": "#e3effa", "uncertain": "#fdf3d3", "out_of_scope": "#fbe6e4"}


class Section(NamedTuple):
    title: str
    body: Mapping[str, str] | Picture
    note: str = ""


class Report(NamedTuple):
    sample: str
    headline: str
    grounds: str
    shade: str
    pages: list[list[Section]]


def compose(explanation: Explanation) -> Report:
    model, call = explanation.model, explanation.call
    outcomes = wording.outcome_facts(model)
    made = {"Report made": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
    record = [
        Section("Input receipt", wording.receipt_facts(explanation)),
        Section("Model and versions", wording.version_facts(model) | made),
    ]
    if call.label is None:
        pages = [[Section("How the model's outcomes fared", outcomes), *record]]
    else:
        evidence, names = explanation.evidence, model.card.class_names
        chances = [
            f"{names[c]} {wording.chance(p)}" for c, p in wording.likeliest_classes(explanation).items()
        ]
        trust = {"Probabilities": "; ".join(chances), **outcomes, **wording.class_facts(model, call.label)}
        first = [
            Section("How far to trust it", trust, wording.TRUST_KEY),
            Section(
                "Why this call",
                bars_picture(model, evidence),
                f"{wording.evidence_summary(model, evidence)} {wording.BARS_KEY}",
            ),
        ]
        if len(genes := key_genes(explanation)):
            first.append(Section("Key genes", genes_picture(genes), wording.genes_key(model)))
        graph = Section("How the terms are related", subgraph_picture(model, evidence), wording.SUBGRAPH_KEY)
        pages = [first, [graph, *record]]
    answer = wording.headline(explanation), wording.grounds(explanation)
    return Report(explanation.sample, *answer, SHADES[call.status], pages)
