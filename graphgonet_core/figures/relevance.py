"""The relevance bars. The reports draw the same rows in the same colours."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import term_wording
from graphgonet_core.figures.style import AGAINST, FOR, LEGEND_ABOVE, NEUTRAL, plotly_text
from graphgonet_core.model.headings import rival_of, small_print
from graphgonet_core.model.trained import TrainedModel

OTHER_TERMS, BASELINE, TOTAL = "All other terms", "Baseline for this type", "Total: the score"

# Labels stand above their bars, and wrap where a phone's screen ends. Widths are in characters, heights in pixels.
NAME_WIDTH, NOTE_WIDTH = 42, 60
LINE, BAR, GAP = 18, 13, 9


class Side(NamedTuple):
    colour: str
    name: str


class Bar(NamedTuple):
    """A group of terms under its leader's heading, or without `terms` one of the two remainders."""

    key: str
    name: str
    note: str
    value: float
    terms: tuple[TermEvidence, ...] = ()


def sides(model: TrainedModel, target: str, versus: str | None = None) -> dict[bool, Side]:
    """What relevance means, by whether it is positive. With two classes, each class keeps its colour."""
    names, rival = model.card.class_names, rival_of(model, target, versus)
    swapped = len(model.classes) == 2 and target == model.classes[0]
    up, down = (AGAINST, FOR) if swapped else (FOR, AGAINST)
    return {
        True: Side(up, f"For {names[target]}"),
        False: Side(down, f"For {names[rival]}" if rival else "Against"),
    }


def bars(model: TrainedModel, evidence: Evidence) -> list[Bar]:
    """The rows whose values add up to the score."""
    rows = []
    for group in evidence.groups:
        lead, total = group[0], sum(term.relevance for term in group)
        notes = [
            small_print(lead.name, lead.supported, lead.source),
            term_wording.drivers(lead),
            term_wording.support(model, lead),
        ]
        if len(group) > 1:
            notes.append(f"+{len(group) - 1} alike")
        rows.append(Bar(lead.id, lead.heading, " · ".join(notes), total, group))
    baseline = "Difference of the two types' baselines" if evidence.versus else BASELINE
    return [
        *rows,
        Bar("other terms", OTHER_TERMS, "", evidence.other_terms),
        Bar("baseline", baseline, "", evidence.bias),
    ]


def relevance_numbers(evidence: Evidence) -> pd.DataFrame:
    rest = {OTHER_TERMS: evidence.other_terms, "Baseline": evidence.bias, "Total": evidence.score}
    terms = evidence.table.reset_index()
    for column in ("genes", "lower"):
        terms[column] = terms[column].str.join(", ")
    totals = pd.DataFrame({"heading": list(rest), "name": list(rest), "relevance": list(rest.values())})
    return pd.concat([terms, totals], ignore_index=True)


def relevance_chart(explanation: Explanation, *, versus: str | None = None) -> go.Figure:
    """Why the call (rather than `versus`): a bar for each group of terms. A segment's `customdata` is its id."""
    model = explanation.model
    evidence = explanation.why(versus=versus) if versus else explanation.evidence
    rows = bars(model, evidence)
    labels = [_label(row) for row in rows]
    heights = np.array([LINE * (label.count("<br>") + 1) + BAR + GAP for label in labels])
    bottoms = heights.cumsum() - GAP
    places = dict(zip((row.key for row in rows), (bottoms - BAR / 2).tolist(), strict=True))
    rule = float(heights.sum())

    traces: list[dict[str, Any]] = []
    for positive, side in sides(model, evidence.target, versus).items():
        own = [term for term in evidence.terms if (term.relevance > 0) == positive]
        traces.append(
            {
                "name": plotly_text(side.name, 45),
                "y": [places[term.group] for term in own],
                "x": [term.relevance for term in own],
                "customdata": [term.id for term in own],
                "hovertext": [_hover(model, term) for term in own],
                "hoverinfo": "text",
                "marker": {"color": side.colour, "line": {"color": "white", "width": 1}},
                "showlegend": True,
            }
        )
    rest = [row for row in rows if not row.terms]
    traces.append(
        {
            "y": [places[row.key] for row in rest],
            "x": [row.value for row in rest],
            "hoverinfo": "skip",
            "marker": {"color": NEUTRAL},
            "showlegend": False,
        }
    )
    common = {"type": "bar", "orientation": "h", "width": BAR, "unselected": {"marker": {"opacity": 1}}}

    texts = []
    for row, label, top in zip(rows, labels, (bottoms + GAP - heights).tolist(), strict=True):
        texts += _beside_each_other(label, _signed(row.value), top)
    texts += _beside_each_other(f"<b>{TOTAL}</b>", f"<b>{_signed(evidence.score)}</b>", rule + GAP / 2)
    line = {"type": "line", "line": {"color": NEUTRAL, "width": 1}}
    # A zero line of the axis would run through the labels.
    zeros = [line | {"x0": 0, "x1": 0, "y0": y - BAR / 2 - 2, "y1": y + BAR / 2 + 2} for y in places.values()]
    height, margin = rule + LINE + GAP, {"l": 0, "r": 0, "t": 34, "b": 40}
    layout = {
        "barmode": "relative",
        "dragmode": False,
        "height": int(height) + margin["t"] + margin["b"],
        "margin": margin,
        "legend": LEGEND_ABOVE | {"itemclick": False, "itemdoubleclick": False},
        "hoverlabel": {"align": "left"},
        "xaxis": {"title": {"text": "Relevance"}, "zeroline": False, "showgrid": False, "fixedrange": True},
        "yaxis": {"visible": False, "range": [height, 0], "fixedrange": True},
        "annotations": texts,
        "shapes": [*zeros, line | {"xref": "paper", "x0": 0, "x1": 1, "y0": rule, "y1": rule}],
    }
    return go.Figure([common | trace for trace in traces], layout)


def _label(row: Bar) -> str:
    name = plotly_text(row.name, NAME_WIDTH, 4)
    return (
        f'{name}<br><span style="font-size:12px">{plotly_text(row.note, NOTE_WIDTH, 4)}</span>'
        if row.note
        else name
    )


def _beside_each_other(label: str, value: str, top: float) -> list[dict[str, Any]]:
    common = {
        "xref": "paper",
        "y": top,
        "yanchor": "top",
        "showarrow": False,
        "borderpad": 0,
        "font": {"size": 14},
    }
    return [
        common | {"x": 0, "xanchor": "left", "align": "left", "text": label},
        common | {"x": 1, "xanchor": "right", "text": value},
    ]


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


def _hover(model: TrainedModel, term: TermEvidence) -> str:
    lines = [
        f"{small_print(term.name, term.supported, term.source)} ({term.id})",
        term.in_words,
        f"Relevance {term.relevance:+.2f} (SD {term.spread:.2f}), chosen by {term_wording.support(model, term)}",
    ]
    return "<br>".join(
        [f"<b>{plotly_text(term.heading, 45, 3)}</b>", *(plotly_text(line, 45, 4) for line in lines)]
    )
