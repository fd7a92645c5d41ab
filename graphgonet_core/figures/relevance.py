"""The relevance bars. The reports draw the same rows in the same colours."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.style import AGAINST, FOR, LEGEND_ABOVE, NEUTRAL, name_axis, plain
from graphgonet_core.figures.tables import shown_evidence
from graphgonet_core.model.trained import TrainedModel


class Side(NamedTuple):
    colour: str
    name: str


class Bar(NamedTuple):
    """A group of terms, or without `terms` one of the two remainders."""

    key: str
    name: str
    note: str
    value: float
    terms: tuple[TermEvidence, ...] = ()


def sides(model: TrainedModel, target: str, versus: str | None = None) -> dict[bool, Side]:
    """What relevance means, by whether it is positive. With two classes, each class keeps its colour."""
    names, pair = model.card.class_names, len(model.classes) == 2
    if pair:
        versus = model.classes[1 - model.classes.index(target)]
    up, down = (AGAINST, FOR) if pair and target == model.classes[0] else (FOR, AGAINST)
    return {
        True: Side(up, f"For {names[target]}"),
        False: Side(down, f"For {names[versus]}" if versus else "Against"),
    }


def bars(model: TrainedModel, evidence: Evidence) -> list[Bar]:
    """The rows whose values add up to the score."""
    rows = []
    for group in evidence.groups:
        lead, total = group[0], sum(term.relevance for term in group)
        alike = f" · +{len(group) - 1} alike" * (len(group) > 1)
        note = f"{wording.drivers(lead)} · {wording.support(model, lead)}{alike}"
        rows.append(Bar(lead.id, lead.name, note, total, group))
    return [
        *rows,
        Bar("other terms", "All other terms", "", evidence.other_terms),
        Bar("bias", "Bias (the same for every sample)", "", evidence.bias),
    ]


def relevance_numbers(evidence: Evidence) -> pd.DataFrame:
    rest = {"All other terms": evidence.other_terms, "Bias": evidence.bias, "Total": evidence.score}
    terms = evidence.table.reset_index()
    terms["genes"] = terms["genes"].str.join(", ")
    return pd.concat([terms, pd.DataFrame(rest.items(), columns=["name", "relevance"])], ignore_index=True)


def relevance_chart(explanation: Explanation, *, versus: str | None = None) -> go.Figure:
    """Why the call (rather than `versus`): a bar for each group of terms. A segment's `customdata` is its id."""
    model, evidence = explanation.model, shown_evidence(explanation, versus)
    rows, traces = bars(model, evidence), []
    for positive, side in sides(model, evidence.target, versus).items():
        own = [(row, term) for row in rows for term in row.terms if (term.relevance > 0) == positive]
        traces.append(
            {
                "name": plain(side.name, 45),
                "y": [plain(row.key) for row, _ in own],
                "x": [term.relevance for _, term in own],
                "customdata": [term.id for _, term in own],
                "hovertext": [_hover(model, term) for _, term in own],
                "hoverinfo": "text",
                "marker": {"color": side.colour, "line": {"color": "white", "width": 1}},
                "showlegend": True,
            }
        )
    rest = {"y": [row.key for row in rows[-2:]], "x": [row.value for row in rows[-2:]], "hoverinfo": "skip"}
    traces.append(rest | {"marker": {"color": NEUTRAL}, "showlegend": False})
    common = {"type": "bar", "orientation": "h", "unselected": {"marker": {"opacity": 1}}}

    rows.append(Bar("total", "Total: the score", "", evidence.score))
    labels = [
        plain(row.name, 50, 2)
        + f'<br><span style="font-size:12px">{plain(row.note, 66)}</span>' * bool(row.note)
        for row in rows
    ]
    values = [f"{row.value:+.2f}".replace("-", "−") for row in rows]
    for texts in (labels, values):
        texts[-1] = f"<b>{texts[-1]}</b>"
    axis = name_axis(pd.Series({row.key: "" for row in rows})) | {"ticktext": labels, "ticklabelstandoff": 6}
    beside = {"xref": "paper", "x": 1, "xanchor": "right", "xshift": 48, "showarrow": False}
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": len(rows) - 1.5, "y1": len(rows) - 1.5}
    layout = {
        "barmode": "relative",
        "bargap": 0.35,
        "dragmode": False,
        "height": 80 + (41, 54)[any(len(row.name) > 50 for row in rows)] * len(rows),
        "margin": {"l": 0, "r": 52, "t": 30, "b": 40},
        "legend": LEGEND_ABOVE | {"itemclick": False, "itemdoubleclick": False},
        "hoverlabel": {"align": "left"},
        "xaxis": {
            "title": {"text": "Relevance"},
            "zerolinecolor": NEUTRAL,
            "zeroline": True,
            "fixedrange": True,
        },
        "yaxis": axis | {"tickfont": {"size": 14}},
        "annotations": [
            beside | {"y": y, "text": text, "font": {"size": 14}} for y, text in enumerate(values)
        ],
        "shapes": [rule | {"line": {"color": NEUTRAL, "width": 1}}],
    }
    return go.Figure([common | trace for trace in traces], layout)


def _hover(model: TrainedModel, term: TermEvidence) -> str:
    return (
        f"<b>{plain(term.name, 60, 3)}</b><br>{plain(term.id)}<br>{plain(term.in_words, 60, 3)}<br>"
        f"Relevance {term.relevance:+.2f} (SD {term.spread:.2f}), chosen by {wording.support(model, term)}"
    )
