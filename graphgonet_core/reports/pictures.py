"""Drawings as links, boxes, dots and text, in points with y running downwards. The subgraph is one."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.figures.style import NEUTRAL
from graphgonet_core.figures.subgraph import (
    FONT_SIZE,
    INK,
    LINE,
    PADDING,
    SMALL_FONT_SIZE,
    SMALL_LINE,
    subgraph_layout,
)
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.reports.fonts import REGULAR, text_width

MUTED, FAINT, WHITE = "#56616b", "#d9dde0", "#ffffff"
_NARROWEST_SUBGRAPH = 880  # so that a small graph is not blown up to the page's width


class Link(NamedTuple):
    """An S-curve that leaves and arrives horizontally."""

    x0: float
    y0: float
    x1: float
    y1: float
    colour: str
    dashed: bool = False


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    border: str = ""
    tip: str = ""


class Dot(NamedTuple):
    x: float
    y: float
    diameter: float
    colour: str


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
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def subgraph_picture(model: TrainedModel, evidence: Evidence) -> Picture:
    layout = subgraph_layout(model, evidence)
    picture = Picture(max(layout.width + 2, _NARROWEST_SUBGRAPH), layout.height)
    for parent, child, direct, main in sorted(layout.edges, key=lambda edge: edge.main):
        ends = parent.x + parent.width / 2, parent.y, child.x - child.width / 2, child.y
        picture.links.append(Link(*ends, NEUTRAL if main else FAINT, dashed=not direct))
    for node in layout.nodes:
        left, top = node.x - node.width / 2 + 1, node.y - node.height / 2
        picture.boxes.append(Box(left, top, node.width, node.height, node.fill, node.border, node.tip))
        baseline = top + PADDING - 3
        for lines, size, step in [
            (node.lines, FONT_SIZE, LINE),
            (node.small_lines, SMALL_FONT_SIZE, SMALL_LINE),
        ]:
            for line in lines:
                baseline += step
                fitting = min(size, (node.width - PADDING) / max(text_width(line, REGULAR, 1), 1))
                picture.texts.append(Text(node.x + 1, baseline, line, round(fitting, 1), "middle"))
    return picture
