"""Networks in pyvis, drawn without its template, which loads from other hosts and lets markup through."""

import json
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from pyvis.network import Network

from graphgonet_core.figures.style import NEUTRAL

DRAW_SCRIPT = files(__package__).joinpath("network.js").read_text(encoding="utf-8")
ZOOM_BUTTONS = """<div class="zoom" role="group" aria-label="Zoom">
<button data-zoom="1.5" aria-label="Zoom in">+</button>
<button data-zoom="0.66" aria-label="Zoom out">&minus;</button>
<button data-zoom="0">Fit</button></div>"""
NETWORK_STYLE = """
.vis-network:not(:focus-visible) { outline: none; }
.zoom { display: flex; gap: 4px; justify-content: flex-end; margin-bottom: 4px; }
.zoom button { min-width: 36px; height: 32px; border: 1px solid #8c8c8c80; border-radius: 6px; background: none;
  color: inherit; font: inherit; cursor: pointer; }
.vis-tooltip { position: absolute; visibility: hidden; z-index: 5; pointer-events: none; width: max-content;
  max-width: 340px; padding: 6px 9px; border-radius: 4px; background: #1c2630; color: #fff;
  border: 1px solid #8c8c8c; font: 13px/1.35 sans-serif; white-space: pre-wrap; }
"""


class OfflineNetwork(Network):
    """Shows itself in a notebook as `network_html`."""

    def __repr__(self) -> str:
        return f"<Network of {len(self.nodes)} nodes>"

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: calc({self.height} + 80px); border: 0"
        return (
            f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(network_html(self))}"></iframe>'
        )


def blank_network(height: int, *, directed: bool = False, **options: dict[str, Any]) -> Network:
    """A still network, `height` pixels high. Give each node its `x` and `y`, a `label` and a tooltip `title`.

    Labels and titles never become HTML. `options` are vis-network's, by section: `edges={"width": 2}`.
    """
    defaults: dict[str, dict[str, Any]] = {
        "physics": {"enabled": False},
        "layout": {"improvedLayout": False, "randomSeed": 0},
        "nodes": {},
        "edges": {"color": NEUTRAL, "smooth": False},
        "interaction": {
            "hover": True,
            "tooltipDelay": 100,
            "keyboard": {"enabled": True, "bindToWindow": False, "autoFocus": False},
        },
    }
    network = OfflineNetwork(height=f"{height}px", directed=directed, cdn_resources="in_line")
    network.options = {name: defaults.get(name, {}) | options.get(name, {}) for name in defaults | options}
    return network


def network_data(network: Network) -> dict[str, Any]:
    """What `DRAW_SCRIPT` takes."""
    nodes, edges, _, height, _, options = network.get_network_data()
    return {"nodes": nodes, "edges": edges, "height": height, "options": json.loads(options)}


@cache
def vis_script() -> str:
    """The copy of vis-network that pyvis ships."""
    return files("pyvis").joinpath("lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")


def network_html(network: Network) -> str:
    """A page that shows the network and needs nothing else."""
    data = htmlsafe_json_dumps(network_data(network))
    return (
        f'<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<style>{NETWORK_STYLE}</style>{ZOOM_BUTTONS}"
        f'<div id="box" style="height: {network.height}"></div><script>{vis_script()}</script>'
        f'<script>{DRAW_SCRIPT}drawNetwork(document.getElementById("box"), document, {data});</script>'
    )
