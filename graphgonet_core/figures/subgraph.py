"""The subgraph of an explanation: its layout, which the reports draw too, and its network in pyvis."""

from itertools import accumulate
from textwrap import shorten, wrap
from typing import NamedTuple

import numpy as np
from pyvis.network import Network

from graphgonet_core.explanation import subgraph as grid
from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.network import blank_network
from graphgonet_core.figures.relevance import sides
from graphgonet_core.figures.style import NEUTRAL, tint
from graphgonet_core.figures.term_wording import drivers
from graphgonet_core.model.trained import TrainedModel

# In pixels.
FONT_SIZE, LINE, CHARACTER = 14, 15, 7.1
SMALL_FONT_SIZE, SMALL_LINE, SMALL_CHARACTER = 11, 12, 6.4
PADDING, ROW_GAP, GAP = 5, 8, 26
INK = "#11171d"


class Node(NamedTuple):
    """A box with its centre at `x` and `y`, that holds `lines` and under them `small_lines`."""

    id: str
    lines: list[str]
    small_lines: list[str]
    x: float
    y: float
    width: float
    height: float
    fill: str
    border: str
    tip: str


class Edge(NamedTuple):
    parent: Node
    child: Node
    direct: bool
    main: bool


class Layout(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float


def subgraph_layout(model: TrainedModel, evidence: Evidence) -> Layout:
    """The subgraph in pixels from its top left corner, with the roots on the left."""
    part, side = grid.subgraph(model.graph, evidence), sides(model, evidence.target, evidence.versus)
    parents = {edge.parent for edge in part.edges if edge.main}
    strongest = max(*(abs(term.relevance) for term in evidence.terms), 1e-12)
    boxes = {}
    for node in part.nodes:
        relevance = node.evidence.relevance if node.evidence else None
        colour = NEUTRAL if relevance is None else side[relevance > 0].colour
        strength = 0.12 if relevance is None else 0.15 + 0.5 * abs(relevance) / strongest
        boxes[node.id] = _box(node, node.id not in parents, colour, strength)

    # A term with nothing beside it has its row to itself, so it may reach into the next column.
    columns = [0.0] * (1 + max(node.level for node in part.nodes))
    rows = [0.0] * (1 + int(max(node.row for node in part.nodes)))
    for node in part.nodes:
        box = boxes[node.id]
        if node.id in parents:
            columns[node.level] = max(columns[node.level], box.width)
        for row in {int(node.row), int(node.row + 0.999)}:
            rows[row] = max(rows[row], box.height + ROW_GAP)
    lefts, tops = [0, *accumulate(width + GAP for width in columns)], [0, *accumulate(rows)]
    middles = [top + height / 2 for top, height in zip(tops, rows, strict=False)]
    for node in part.nodes:
        box = boxes[node.id]
        y = float(np.interp(node.row, range(len(rows)), middles))
        boxes[node.id] = box._replace(x=lefts[node.level] + box.width / 2, y=y)
    edges = [Edge(boxes[edge.parent], boxes[edge.child], edge.direct, edge.main) for edge in part.edges]
    return Layout(list(boxes.values()), edges, max(box.x + box.width / 2 for box in boxes.values()), tops[-1])


def subgraph_network(explanation: Explanation, *, versus: str | None = None) -> Network:
    """The terms of the bars with their leading genes, and the ancestors that join them, general to specific."""
    evidence = explanation.why(versus=versus) if versus else explanation.evidence
    layout = subgraph_layout(explanation.model, evidence)
    network = blank_network(
        int(1.1 * layout.height),
        nodes={"margin": PADDING, "labelHighlightBold": False, "shapeProperties": {"borderRadius": 3}},
        edges={"smooth": {"type": "vertical", "roundness": 1}},
    )
    # vis-network's italic is the one way to a second size in a box.
    small = {"size": SMALL_FONT_SIZE, "mod": "", "color": INK}
    for node in layout.nodes:
        colours = {"background": node.fill, "border": node.border}
        lines = [*map(_inert, node.lines), *(f"<i>{_inert(line)}</i>" for line in node.small_lines)]
        network.add_node(
            node.id,
            "\n".join(lines),
            "box",
            colours | {"hover": colours, "highlight": colours},
            title=node.tip,
            font={"color": INK, "size": FONT_SIZE, "multi": "html", "ital": small},
            widthConstraint={"minimum": node.width - 2 * PADDING},
            x=node.x,
            y=node.y,
        )
    for edge in layout.edges:
        colour = {
            "color": NEUTRAL,
            "hover": NEUTRAL,
            "highlight": NEUTRAL,
            "opacity": 1 if edge.main else 0.3,
        }
        network.add_edge(edge.parent.id, edge.child.id, dashes=not edge.direct, color=colour)
    return network


def _box(node: grid.Node, last: bool, colour: str, strength: float) -> Node:
    """A node's box, not yet placed. The `last` of a branch may be wider."""
    term = node.evidence
    if term is None:
        title, notes, width = node.name, [], 10 if node.level == 0 else 16
    else:
        title, notes, width = term.heading, [drivers(term)], 34 if last else 22
        if not term.supported:
            notes = [f"{term.name}: {drivers(term)}"]
    lines = wrap(title.replace("_", " "), width, max_lines=5, placeholder="…", break_long_words=last) or [""]
    small_lines = [line for note in notes for line in wrap(note, width + 4, max_lines=4, placeholder="…")]
    widths = [
        *(CHARACTER * len(line) for line in lines),
        *(SMALL_CHARACTER * len(line) for line in small_lines),
    ]
    height = LINE * len(lines) + SMALL_LINE * len(small_lines) + 2 * PADDING
    relevance = f"\nRelevance {term.relevance:+.2f}" if term else ""
    tip = f"{node.name} ({node.id}){relevance}\n\n{shorten(node.definition, 420)}".strip()
    return Node(
        node.id,
        lines,
        small_lines,
        0,
        0,
        max(widths) + 3 * PADDING,
        height,
        tint(colour, strength),
        colour,
        tip,
    )


def _inert(text: str) -> str:
    """Without tags. Entities are no way out: at an "&", vis-network compiles the label as a regular expression."""
    return text.replace("&", "+").replace("<", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}")
