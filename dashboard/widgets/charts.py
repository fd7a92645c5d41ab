"""The one way a page shows a figure."""

from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from graphgonet_core.io.export import csv_bytes

_CONFIG = {"showSendToCloud": False, "displaylogo": False, "modeBarButtons": [["zoom2d", "resetScale2d"]]}

# The browser's own copy of Plotly draws the images, so the server needs no browser.
_IMAGE_BUTTONS = """
<style>
.save-figure { display: flex; gap: 1rem; white-space: nowrap; }
.save-figure button { border: 0; padding: 0; background: none; color: inherit; }
.save-figure button:hover { text-decoration: underline; }
[class*="st-key-save-"] { opacity: 0.7; }
[class*="st-key-save-"] div { display: flex; align-items: center; }
[class*="st-key-save-"] :is(button, p, span) { font-size: 0.8rem; line-height: 1.5; min-height: 0; }
</style>
<script>
window.saveFigure ??= ({ target }) => {
  const row = target.closest(".save-figure");
  const plot = row?.closest('[class*="st-key-figure-"]').querySelector(".js-plotly-plot");
  const format = target.dataset.format;
  if (plot && format) {
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
    // An image cannot use the page's web font, and labels that were measured in it would be cut off.
    const portable = (key, value) => (key === "family" ? "Arial, sans-serif" : value);
    const layout = JSON.parse(JSON.stringify(plot.layout, portable));
    window.Plotly.downloadImage({ data: plot.data, layout }, { format, filename: row.dataset.file, ...size });
  }
};
document.addEventListener("click", window.saveFigure);
</script>
"""


def show_figure(figure: go.Figure, numbers: pd.DataFrame, name: str, *, on_select: Any = "ignore") -> Any:
    """Draw `figure`, to be downloaded as SVG or PNG and its `numbers` as CSV. `name` is its key and file name."""
    # Streamlit tells large downloads apart by their name and a few slices only.
    digest = int(pd.util.hash_pandas_object(numbers, categorize=False).sum()) % 2**32
    with st.container(key=f"figure-{name}", gap=None):
        event = st.plotly_chart(
            figure, key=name, on_select=on_select, selection_mode="points", config=_CONFIG
        )
        with st.container(
            key=f"save-{name}", horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        ):
            st.html(
                f'<div class="save-figure" data-file="{escape(name)}"><span>Download</span>'
                '<button data-format="svg">SVG</button><button data-format="png">PNG</button>'
                f"</div>{_IMAGE_BUTTONS}",
                width="content",
                unsafe_allow_javascript=True,
            )
            st.download_button(
                "CSV",
                lambda: csv_bytes(numbers),
                f"{name}-{digest:08x}.csv",
                "text/csv",
                key=f"csv-{name}",
                on_click="ignore",
                type="tertiary",
            )
    return event
