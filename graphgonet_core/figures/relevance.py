"""The relevance bars. The reports draw the same rows in the same colours."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import term_wording
from graphgonet_core.figures.style import AGAINST, FOR, LEGEND_ABOVE, NEUTRAL, plotly_text
from graphgonet_core.figures.widths import WIDE
from graphgonet_core.model.headings import rival_of, small_print
from graphgonet_core.model.trained import TrainedModel

OTHER_TERMS, BASELINE, TOTAL = "All other terms", "Baseline for this type", "Total: the score"
SEPARATOR = " · "  # between the parts of a note

# Widths are in characters, and heights in pixels.
NAME_WIDTH, NOTE_WIDTH = 44, 62  # what a phone's screen holds
LINE, GAP = 18, 8
BESIDE_FROM = 700  # the figure's width from which labels stand beside their bars, and not above them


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
        rows.append(Bar(lead.id, lead.heading, SEPARATOR.join(notes), total, group))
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


def relevance_chart(explanation: Explanation, *, versus: str | None = None, width: int = WIDE) -> go.Figure:
    """Why the call (rather than `versus`): a bar for each group of terms. A segment's `customdata` is its id.

    `width` is the figure's, in pixels. In a narrow one, each label stands above its bar.
    """
    model = explanation.model
    evidence = explanation.why(versus=versus) if versus else explanation.evidence
    rows, beside = bars(model, evidence), width >= BESIDE_FROM
    labels = [*map(_label, rows), f"<b>{TOTAL}</b>"]
    values = [*(_signed(row.value) for row in rows), f"<b>{_signed(evidence.score)}</b>"]
    thickness = 22 if beside else 12
    text_heights = np.array([LINE * (label.count("<br>") + 1) for label in labels])
    heights = GAP + (np.maximum(text_heights, thickness) if beside else text_heights + thickness + 3)
    tops = heights.cumsum() - heights
    middles = tops + (heights / 2 if beside else heights - GAP / 2 - thickness / 2)
    places = dict(zip((row.key for row in rows), middles.tolist(), strict=False))

    text = {"xref": "paper", "showarrow": False, "borderpad": 0, "font": {"size": 14}}
    line = {"type": "line", "line": {"color": NEUTRAL, "width": 1}}
    shapes = [line | {"xref": "paper", "x0": 0, "x1": 1, "y0": int(tops[-1]), "y1": int(tops[-1])}]
    axis = {"range": [int(heights.sum()), 0], "fixedrange": True, "showgrid": False, "zeroline": False}
    if beside:
        axis |= {"tickvals": middles.tolist(), "ticktext": labels, "tickfont": {"size": 14}}
        axis |= {"automargin": True, "ticklabelstandoff": 6}
        in_margin = text | {"x": 1, "xanchor": "right", "xshift": 48}
        texts = [
            in_margin | {"y": y, "text": value} for y, value in zip(middles.tolist(), values, strict=True)
        ]
    else:
        axis |= {"visible": False}
        texts = [
            text
            | {
                "x": x,
                "xanchor": side,
                "align": side,
                "y": int(top) + GAP / 2,
                "yanchor": "top",
                "text": words,
            }
            for top, label, value in zip(tops, labels, values, strict=True)
            for x, side, words in [(0, "left", label), (1, "right", value)]
        ]
        # The axis's own zero line would run through the labels.
        shapes += [line | {"x0": 0, "x1": 0, "y0": y - 8, "y1": y + 8} for y in places.values()]
    layout = {
        "barmode": "relative",
        "dragmode": False,
        "height": int(heights.sum()) + 74,
        "margin": {"l": 0, "r": 52 if beside else 0, "t": 34, "b": 40},
        "legend": LEGEND_ABOVE | {"itemclick": False, "itemdoubleclick": False},
        "hoverlabel": {"align": "left"},
        "xaxis": {
            "title": {"text": "Relevance"},
            "zeroline": beside,
            "zerolinecolor": NEUTRAL,
            "showgrid": False,
            "fixedrange": True,
        },
        "yaxis": axis,
        "annotations": texts,
        "shapes": shapes,
    }
    common = {"type": "bar", "orientation": "h", "width": thickness, "unselected": {"marker": {"opacity": 1}}}
    return go.Figure([common | trace for trace in _segments(model, evidence, rows, places)], layout)


def _segments(
    model: TrainedModel, evidence: Evidence, rows: list[Bar], places: dict[str, float]
) -> list[dict[str, Any]]:
    """The traces: the terms for, the terms against, and the remainders. `places` has each bar's y, by its key."""
    traces: list[dict[str, Any]] = []
    for positive, side in sides(model, evidence.target, evidence.versus).items():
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
    remainders = {
        "y": [places[row.key] for row in rest],
        "x": [row.value for row in rest],
        "hoverinfo": "skip",
    }
    return [*traces, remainders | {"marker": {"color": NEUTRAL}, "showlegend": False}]


def _label(row: Bar) -> str:
    name = plotly_text(row.name, NAME_WIDTH, 4)
    if not row.note:
        return name
    # A line breaks between the note's parts if it can.
    lines: list[str] = []
    for part in row.note.split(SEPARATOR):
        if lines and len(lines[-1] + SEPARATOR + part) <= NOTE_WIDTH:
            lines[-1] += SEPARATOR + part
        else:
            lines.append(part)
    note = "<br>".join(plotly_text(line, NOTE_WIDTH, 3) for line in lines)
    return f'{name}<br><span style="font-size:12px">{note}</span>'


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
