"""Our figures as files for a paper. Plotly's own export needs Chrome, so they are drawn again with matplotlib."""

from pathlib import Path
from typing import Any

import matplotlib
import plotly.graph_objects as go
from pyvis.network import Network

from graphgonet_core.errors import InputError
from graphgonet_core.figures.network import network_html
from graphgonet_core.figures.static.chart import draw_chart
from graphgonet_core.figures.static.network import draw_network
from graphgonet_core.io.outputs import replacing, write_file

# Text stays text that an editor can change, and a dollar in a name starts no formula.
_SETTINGS: dict[Any, Any] = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "text.usetex": False,
}


def save_figure(
    figure: go.Figure | Network, path: str | Path, *, width: int | None = None, dpi: int = 300
) -> None:
    """Save any of GraphGONet's figures. It needs no browser and no network.

    Args:
        figure: a chart or a network of this package. Changes to a chart's titles, ranges and colours are kept.
        path: ends in .svg, .pdf or .png, or in .html for a page that keeps the hover texts. It is replaced.
        width: of a chart's plotting area, in 96ths of an inch. Labels and legends are added around it.
            By default the whole comes to about 800.
        dpi: of a PNG.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in {".svg", ".pdf", ".png", ".html"}:
        raise InputError(f"A figure's name must end in .svg, .pdf, .png or .html, and {path} does not.")
    if suffix == ".html":
        config = {"showSendToCloud": False, "displaylogo": False}
        page = network_html(figure) if isinstance(figure, Network) else figure.to_html(config=config)
        write_file(path, page.encode())
        return
    with matplotlib.rc_context(_SETTINGS), replacing(path) as draft:
        drawing = draw_network(figure) if isinstance(figure, Network) else draw_chart(figure, width)
        drawing.savefig(draft, dpi=dpi, bbox_inches="tight", pad_inches=0.08, facecolor="white")
