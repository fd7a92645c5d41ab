"""The parts of a report, ready to draw. The PDF, the HTML and the Patient page all draw these.

Text is plain. A position or a width is a share of its chart's width, from 0 to 1.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.explanation.differential import Rival, rivals
from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.markers import Level, Panel
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.relevance import bars, sides
from graphgonet_core.figures.style import FOR, NEUTRAL
from graphgonet_core.model.headings import HEADING_GENES
from graphgonet_core.model.trained import TrainedModel

TYPE_COLOURS = (FOR, "#E69F00", "#CC79A7", "#009E73")  # Okabe and Ito's, for the call and its rivals
_OUTCOME_COLOURS = {"confident": "#0b6e75", "uncertain": "#9a6200", "out_of_scope": "#a8362a"}
_TERMS_A_SIDE = 2
_WORTH_NAMING = 0.1  # of the strongest term's relevance


class Swatch(NamedTuple):
    colour: str
    name: str


class Answer(NamedTuple):
    outcome: str
    colour: str
    finding: str
    grounds: str
    alert: str
    facts: Mapping[str, str]


class Candidate(NamedTuple):
    """A row of the differential. `evidence` is pairs of "For" or "Against", and the terms that say so."""

    colour: str
    name: str
    probability: str
    verdict: str
    evidence: Sequence[tuple[str, str]]
    stains: Sequence[str]


class Differential(NamedTuple):
    rows: Sequence[Candidate]

    def without_evidence(self) -> "Differential":
        return Differential([row._replace(evidence=()) for row in self.rows])


class Span(NamedTuple):
    start: float
    width: float
    colour: str
    tip: str = ""


class Strip(NamedTuple):
    """A gene: the sample as a dot at `position`, or None if it was not measured, over the types' ranges."""

    name: str
    note: str
    position: float | None
    value: str
    ranges: Sequence[Span]


class Strips(NamedTuple):
    key: Sequence[Swatch]
    rows: Sequence[Strip]
    columns: int


class Bar(NamedTuple):
    name: str
    note: str
    value: str
    segments: Sequence[Span]


class Bars(NamedTuple):
    """The last row is the total, and has no segments."""

    key: Sequence[Swatch]
    zero: float
    rows: Sequence[Bar]


def answer(explanation: Explanation) -> Answer:
    status, facts = explanation.call.status, wording.answer_facts(explanation)
    swap = facts.pop(wording.SWAP, "")
    return Answer(
        wording.OUTCOMES[status],
        _OUTCOME_COLOURS[status],
        wording.finding(explanation),
        wording.grounds(explanation),
        f"{wording.SWAP}. {swap}" if swap else "",
        facts,
    )


def differential(explanation: Explanation, named: Sequence[str], panel: Panel) -> Differential:
    """The call and its rivals, each with the evidence that parts it from the call, and its stains in `panel`."""
    model, evidence = explanation.model, explanation.evidence

    def row(number: int, label: str, verdict: str, terms: Mapping[str, str]) -> Candidate:
        return Candidate(
            TYPE_COLOURS[number],
            model.card.class_names[label],
            wording.chance(explanation.call.probabilities[label]),
            verdict,
            [(side, words) for side, words in terms.items() if words],
            panel.parting.get(label, ()),
        )

    rows = [row(0, evidence.target, "Favoured", {"For": _leading_terms(model, evidence, positive=True)})]
    for number, rival in enumerate(rivals(explanation, named), 1):
        terms = {"Against": _leading_terms(model, rival.evidence, positive=True)}
        if rival.possible or rival.label in named:
            terms["For"] = _leading_terms(model, rival.evidence, positive=False)
        rows.append(row(number, rival.label, _verdict(rival), terms))
    return Differential(rows)


def marker_strips(model: TrainedModel, levels: Sequence[Level], labels: Sequence[str]) -> Strips:
    """Each gene on its own scale, from no expression to the most that any type shows."""
    names, colours = model.card.class_names, dict(zip(labels, TYPE_COLOURS, strict=False))
    rows = []
    for level in levels:
        ranges = [
            _span(
                level.place(low),
                level.place(high),
                colours[label],
                f"{names[label]}: {low:.1f} to {high:.1f}",
            )
            for label, (low, _, high) in level.ranges.items()
        ]
        name = level.stain or level.gene
        position, value = (level.height, f"{level.value:.1f}") if level.measured else (None, "")
        rows.append(Strip(name, "" if name == level.gene else level.gene, position, value, ranges))
    return Strips([Swatch(colour, names[label]) for label, colour in colours.items()], rows, columns=3)


def key_gene_strips(type_name: str, genes: pd.DataFrame) -> Strips:
    """`key_genes`, on one scale."""
    values = genes[["expression", "class_low", "class_high"]].to_numpy()
    places = (values - values.min()) / max(np.ptp(values), 1e-9)
    rows = [
        Strip(symbol, f"{share:.0%} · {term}", position, f"{value:.1f}", [_span(low, high, FOR)])
        for symbol, share, term, value, (position, low, high) in zip(
            genes["symbol"], genes["share"], genes["term"], values[:, 0], places.tolist(), strict=True
        )
    ]
    return Strips([Swatch(FOR, type_name)], rows, columns=2)


def relevance_bars(model: TrainedModel, evidence: Evidence, count: int) -> Bars:
    """The page's first `count` bars. The weaker ones are counted among the other terms."""
    *terms, others, baseline = bars(model, evidence)
    others = others._replace(value=others.value + sum(row.value for row in terms[count:]))
    rows, side = [*terms[:count], others, baseline], sides(model, evidence.target)
    values = [0.0, *(row.value for row in rows)]
    whole = max(max(values) - min(values), 1e-9)
    zero, drawn = -min(values) / whole, []
    for row in rows:
        pieces = [(term.relevance, side[term.relevance > 0].colour, term.heading) for term in row.terms]
        start, segments = zero, []
        for value, colour, name in pieces or [(row.value, NEUTRAL, row.name)]:
            segments.append(_span(start, start + value / whole, colour, name))
            start += value / whole
        drawn.append(Bar(row.name, row.note, _signed(row.value), segments))
    total = Bar("Total: the score", "", _signed(evidence.score), ())
    shown = {row.value > 0 for row in terms[:count]}
    return Bars([Swatch(*side[positive]) for positive in side if positive in shown], zero, [*drawn, total])


def _verdict(rival: Rival) -> str:
    if rival.possible:
        return "Also possible"
    return "Ruled out by sex" if rival.ruled_out else "Unlikely"


def _leading_terms(model: TrainedModel, evidence: Evidence, *, positive: bool) -> str:
    rows = [row for row in bars(model, evidence) if row.terms]
    least = _WORTH_NAMING * max((abs(row.value) for row in rows), default=0)
    leading = [row for row in rows if (row.value > 0) == positive and abs(row.value) >= least]
    return "; ".join(_with_genes(row.terms[0]) for row in leading[:_TERMS_A_SIDE])


def _with_genes(term: TermEvidence) -> str:
    genes = " and ".join(
        f"{', '.join(genes)} {side}" for side, genes in term.by_direction(HEADING_GENES).items()
    )
    if not genes:
        return term.heading
    return f"{term.heading} ({genes})" if term.supported else genes


def _span(one: float, other: float, colour: str, tip: str = "") -> Span:
    return Span(min(one, other), abs(other - one), colour, tip)


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "–")
