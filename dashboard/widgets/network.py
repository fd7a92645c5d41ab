"""The one way a page shows a pyvis network."""

from collections.abc import Mapping

import streamlit as st
from pyvis.network import Network

from graphgonet_core.figures.network import DRAW_SCRIPT, NETWORK_STYLE, ZOOM_BUTTONS, network_data, vis_script

from .charts import file_name

# The library is an element of its own that never changes, so Streamlit sends it to a browser only once.
_library = st.components.v2.component(
    "vis_network",
    js=vis_script() + '\nexport default () => { window.dispatchEvent(new Event("vis-network")); };',
)
_drawing = st.components.v2.component(
    "network",
    html=f'{ZOOM_BUTTONS}<div class="network" role="img"></div><button class="save">Download PNG</button>',
    css=NETWORK_STYLE
    + """
    .network { color: var(--st-text-color); }
    .save { display: block; margin-left: auto; padding: 0; border: 0; background: none; cursor: pointer;
      font: inherit; font-size: 0.8rem; color: inherit; opacity: 0.7; }
    """,
    js=DRAW_SCRIPT
    + """
    export default ({ data, parentElement, setTriggerValue }) => {
      const box = parentElement.querySelector(".network");
      box.ariaLabel = data.name;
      const draw = () => {
        const drawing = JSON.stringify([data, getComputedStyle(box).color]);
        if (box.drawing === drawing) return;
        box.drawing = drawing;
        box.view?.destroy();
        box.style.height = data.height;
        box.view = drawNetwork(box, parentElement, data, (node) => setTriggerValue("clicked", node));
      };
      window.vis ? draw() : window.addEventListener("vis-network", draw, { once: true });
      parentElement.querySelector(".save").onclick = () => {
        const href = box.querySelector("canvas").toDataURL();
        Object.assign(document.createElement("a"), { href, download: `${data.file}.png` }).click();
      };
      return () => box.isConnected || box.view?.destroy();
    };
    """,
)


def show_network(network: Network, name: str, *, about: Mapping[str, str] = {}) -> str | None:
    """Draw a network from `blank_network`. Returns a node's id on the one run that follows a click on it.

    `name` is its key, and with the values of `about` the name of its PNG. Once drawn, its element matches
    `.network[data-drawn]`.
    """
    with st.container(gap=None):
        _library(key=f"{name}-library")
        data = network_data(network) | {"name": name, "file": file_name(name, about)}
        return _drawing(key=name, data=data, on_clicked_change=lambda: None).get("clicked")
