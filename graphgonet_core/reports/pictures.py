"""The reports' figures as boxes, links and text, which both the PDF and the HTML can draw. y runs downwards."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.figures.relevance import Bar, bars, sides
from graphgonet_core.figures.style import FOR, NEUTRAL
from graphgonet_core.figures.subgraph import FONT_SIZE, INK, LINE, ROW, lay_out
from graphgonet_core.model.trained import TrainedModel

WIDTH = 520.0  # points
MUTED, FAINT = "#56616b", "#d9dde0"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    border: str = "#ffffff"
    tip: str = ""


class Link(NamedTuple):
    """An S-curve that leaves and arrives horizontally."""

    x0: float
    y0: float
    x1: float
    y1: float
    colour: str
    dashed: bool = False


class Text(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float = 8
    anchor: Literal["start", "middle", "end"] = "start"
    colour: str = INK
    bold: bool = False


@dataclass
class Picture:
    """Drawn in the order of its fields, and scaled to fit the page's width."""

    width: float
    height: float
    links: list[Link] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def bars_picture(model: TrainedModel, evidence: Evidence) -> Picture:
    rows, side, step = bars(model, evidence), sides(model, evidence.target), 20
    values = [0, *(row.value for row in rows)]
    scale = 200 / max(max(values) - min(values), 1e-9)
    zero, bottom = 280 - min(values) * scale, 14 + step * len(rows)
    picture = Picture(WIDTH, bottom + 16, [Link(0, bottom, WIDTH, bottom, NEUTRAL)])
    picture.links.append(Link(zero, 14, zero, bottom, NEUTRAL))
    for x, (colour, name) in zip((0, 280), side.values(), strict=True):
        picture.boxes.append(Box(x, 1, 8, 8, colour))
        picture.texts.append(Text(x + 12, 8, _cut(name, 50), colour=MUTED))
    for number, row in enumerate([*rows, Bar("", "Total: the score", "", evidence.score)]):
        y, total, start = 14 + step * number, not row.key, zero
        picture.texts += [
            Text(0, y + (9 if row.note else 13), _cut(row.name, 64), bold=total),
            Text(0, y + 17, _cut(row.note, 78), 6.5, colour=MUTED),
            Text(WIDTH, y + 13, f"{row.value:+.2f}".replace("-", "−"), anchor="end", bold=total),
        ]
        parts = [(term.relevance, side[term.relevance > 0].colour, term.name) for term in row.terms]
        for value, colour, name in [] if total else parts or [(row.value, NEUTRAL, row.name)]:
            end = start + value * scale
            picture.boxes.append(Box(min(start, end), y + 4, abs(end - start), 12, colour, tip=name))
            start = end
    return picture


def genes_picture(genes: pd.DataFrame) -> Picture:
    """Draw `key_genes`."""
    step, values = 12, genes[["expression", "cohort_mean", "class_low", "class_high"]].to_numpy()
    low, high = np.floor(values.min()), np.floor(values.max()) + 1
    bottom = 14 + step * len(genes)

    def at(value: float) -> float:
        return float(315 + 198 * (value - low) / (high - low))

    picture = Picture(WIDTH, bottom + 10)
    key = {
        0: "Gene",
        62: "Share",
        95: "Mostly through",
        324: "Sample",
        370: "Training mean",
        448: "Class's range",
    }
    picture.boxes += [Box(315, 2.5, 6, 6, FOR), Box(366, 1, 0.3, 9, MUTED, MUTED), Box(431, 2, 14, 7, FAINT)]
    picture.texts += [Text(x, 8, text, 7, colour=MUTED) for x, text in key.items()]
    picture.texts += [
        Text(at(tick), bottom + 8, f"{tick:g}", 6.5, "middle", MUTED)
        for tick in np.arange(low, high + 1, np.ceil((high - low) / 8))
    ]
    for number, gene in enumerate(genes.itertuples()):
        y, start = 14 + step * number, at(gene.class_low)
        picture.texts += [
            Text(0, y + 8, _cut(gene.symbol, 11)),
            Text(83, y + 8, f"{gene.share:.0%}", anchor="end"),
            Text(95, y + 8, _cut(gene.term, 54), 7, colour=MUTED),
        ]
        picture.boxes += [
            Box(start, y + 2, at(gene.class_high) - start, 7, FAINT),
            Box(at(gene.cohort_mean), y + 1, 0.3, 9, MUTED, MUTED),
            Box(at(gene.expression) - 3, y + 2.5, 6, 6, FOR, tip=f"{gene.expression:.1f}"),
        ]
    return picture


def subgraph_picture(model: TrainedModel, evidence: Evidence) -> Picture:
    nodes, edges = lay_out(model, evidence)
    nodes = nodes.assign(left=nodes["x"] - nodes["width"] / 2 + 1, y=nodes["y"] + ROW / 2)
    nodes["right"] = nodes["left"] + nodes["width"]
    picture = Picture(max(nodes["right"].max() + 1, 1.7 * WIDTH), nodes["y"].max() + ROW / 2)
    for edge in edges.sort_values("main").itertuples():
        parent, child = nodes.loc[edge.parent], nodes.loc[edge.child]
        colour = NEUTRAL if edge.main else FAINT
        picture.links.append(
            Link(parent["right"], parent["y"], child["left"], child["y"], colour, not edge.direct)
        )
    for node in nodes.itertuples():
        height = LINE * len(node.lines) + 8
        top, tip = node.y - height / 2, f"{node.name} ({node.Index}). {node.definition}"
        picture.boxes.append(Box(node.left, top, node.width, height, node.fill, node.border, tip))
        picture.texts += [
            Text(node.x + 1, top + LINE * number, line, FONT_SIZE - 1.5, "middle")
            for number, line in enumerate(node.lines, 1)
        ]
    return picture


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
