"""Moving about the grid of modules: the sliders, and the heat map."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from graphgonet_core.figures.modules import module_map
from graphgonet_core.snsvm import Cell, Module, Result

from . import address
from .charts import show_figure

# Parameters of the address that belong to one module or result, and so do not outlast it.
WITHIN_MODULE = ("term", "enriched-terms", "both-methods", "genes")
WITHIN_RESULT = ("class", *Cell._fields, *WITHIN_MODULE)
_MAPS = {
    "enriched_terms": "Enriched terms",
    "balanced_accuracy": "Balanced accuracy",
    "size": "Genes",
    "connectedness": "Connectedness",
}
_MEANINGS = {
    "enriched_terms": "The number of terms at a false discovery rate of 5%.",
    "balanced_accuracy": "Cross-validated. It flatters whichever cell you pick by it, so quote the figure at the top.",
    "size": "The number of genes in the module.",
    "connectedness": "The share of the module's genes that have a neighbour in it.",
}


def choose_module(result: Result) -> Module:
    """The controls for class, λ and β, and the module that they point to."""
    grid, label = result.settings, result.most_informative_target
    if len(result.targets) > 1:
        label = st.selectbox(
            "Class, against the rest",
            result.targets,
            **address.one_of("class", result.targets, default=label, resets=WITHIN_MODULE),
        )
    if len(grid.cells) == 1:
        return result.module(label=label)
    left, middle, right = st.columns([3, 3, 2], gap="medium", vertical_alignment="center")
    with left:
        help = "Lower values let more genes in."
        sparsity = _slider("Sparsity λ", "sparsity", grid.sparsities, result.chosen.sparsity, help)
    with middle:
        help = "Higher values grow the module along the network."
        smoothness = _slider("Smoothness β", "smoothness", grid.smoothnesses, result.chosen.smoothness, help)
    with right.container(horizontal=True):
        help = "The paper's way: start here, raise β, and watch the module grow along the network."
        st.button("Sparsest", help=help, on_click=_move, args=[grid.cells[0]])
        help = "Of the most accurate modules, the one with the most enriched terms for its size."
        st.button("Chosen", help=help, on_click=_move, args=[result.chosen])
    return result.module(Cell(sparsity, smoothness), label)


def show_grid(result: Result, module: Module, about: Mapping[str, str]) -> None:
    if len(result.settings.cells) == 1:
        return
    st.header("Choosing a module")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.markdown(
            "Start from the sparsest model, at the bottom left, and raise β until the module hangs together "
            "while its accuracy holds. The square is the module above, and the ring is the chosen one. Click a "
            "cell, or use the sliders, to move."
        )
        column = st.radio(
            "Colour by",
            _MAPS,
            format_func=_MAPS.__getitem__,
            **address.one_of("map", _MAPS, title=_MAPS.__getitem__),
        )
        st.caption(_MEANINGS[column])
    with right:
        show_figure(
            module_map(result, column, module.cell, module.label),
            result.surface(column, module.label),
            "module-grid",
            title=f"{_MAPS[column]} by sparsity and smoothness",
            about={"measure": _MAPS[column], **about},
            note="The square is the cell named here, and the ring is the chosen one.",
            on_select=partial(_move_to_click, result),
        )


def _slider(title: str, name: str, values: tuple[float, ...], chosen: float, help: str) -> float:
    if len(values) == 1:
        return values[0]
    tie = address.one_of(name, values, default=chosen, title="{:g}".format, resets=WITHIN_MODULE)
    return st.select_slider(title, values, format_func="{:g}".format, help=help, **tie)


def _move(cell: Cell) -> None:
    address.update(**cell._asdict(), **dict.fromkeys(WITHIN_MODULE))


def _move_to_click(result: Result) -> None:
    for point in st.session_state["module-grid"]["selection"]["points"]:
        _move(Cell(result.settings.sparsities[point["x"]], result.settings.smoothnesses[point["y"]]))
