"""The subgraph of an explanation, in pyvis."""

from textwrap import shorten, wrap

import pandas as pd
from pyvis.network import Network

from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.subgraph import subgraph
from graphgonet_core.figures.network import blank_network
from graphgonet_core.figures.relevance import sides
from graphgonet_core.figures.style import NEUTRAL
from graphgonet_core.figures.tables import shown_evidence
from graphgonet_core.model.trained import TrainedModel

# In pixels, for a font of FONT_SIZE.
FONT_SIZE, LINE, ROW, GAP, CHARACTER = 14, 15, 56, 34, 7.1
NARROWEST = 440  # the gaps of a shallow graph widen to fill this
INK = "#11171d"


def lay_out(model: TrainedModel, evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The subgraph's nodes, with `lines` of text, centre `x` and `y`, `width`, `fill` and `border`; and its edges."""
    part = subgraph(model.graph, evidence)
    nodes, side = part.nodes.copy(), sides(model, evidence.target, evidence.versus)
    joins, strongest = nodes["relevance"].isna(), max(nodes["relevance"].abs().max(), 1e-12)
    ends = ~nodes.index.isin(part.edges["parent"])
    nodes["lines"] = [
        wrap(
            name.replace("_", " "), 32 if end else 16 if len(name) < 40 else 24, max_lines=3, placeholder="…"
        )
        or [""]
        for name, end in zip(nodes["name"], ends, strict=True)
    ]
    nodes["width"] = [14 + CHARACTER * max(map(len, lines)) for lines in nodes["lines"]]
    # A term without children has its row to itself, so it may reach into the next column.
    columns = nodes["width"].mask(ends, 0).groupby(nodes["level"]).max()
    columns += max(GAP, (NARROWEST - columns.sum()) / len(columns))
    nodes["x"] = nodes["level"].map(columns.cumsum() - columns) + nodes["width"] / 2
    nodes["y"] = nodes["row"] * ROW
    nodes["border"] = (nodes["relevance"] > 0).map(lambda up: side[up].colour).mask(joins, NEUTRAL)
    strength = (0.15 + 0.5 * nodes["relevance"].abs() / strongest).fillna(0.12)
    nodes["fill"] = list(map(_tint, nodes["border"], strength))
    return nodes, part.edges


def subgraph_network(explanation: Explanation, *, versus: str | None = None) -> Network:
    """The terms of the bars and the ancestors that join them, from general on the left to specific on the right."""
    nodes, edges = lay_out(explanation.model, shown_evidence(explanation, versus))
    curve = {"type": "vertical", "roundness": 1}
    network = blank_network(
        int(1.1 * (nodes["y"].max() + ROW)),
        nodes={"margin": 5, "labelHighlightBold": False, "shapeProperties": {"borderRadius": 3}},
        edges={"smooth": curve},
    )
    for node in nodes.itertuples():
        relevance = "" if pd.isna(node.relevance) else f"\nRelevance {node.relevance:+.2f}"
        colours = {"background": node.fill, "border": node.border}
        network.add_node(
            node.Index,
            "\n".join(node.lines),
            "box",
            colours | {"hover": colours, "highlight": colours},
            title=f"{node.name} ({node.Index}){relevance}\n\n{shorten(node.definition, 420)}".strip(),
            font={"color": INK, "size": FONT_SIZE},
            x=node.x,
            y=node.y,
        )
    for edge in edges.itertuples():
        colour = {
            "color": NEUTRAL,
            "hover": NEUTRAL,
            "highlight": NEUTRAL,
            "opacity": 1 if edge.main else 0.3,
        }
        network.add_edge(edge.parent, edge.child, dashes=not edge.direct, color=colour)
    return network


def _tint(colour: str, strength: float) -> str:
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()
