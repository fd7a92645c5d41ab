"""The second reading of a cohort: a small connected gene module, and the terms enriched in it."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from graphgonet_core.figures.module_network import module_network
from graphgonet_core.figures.modules import grid_map, stability_bars
from graphgonet_core.io.export import csv_bytes
from graphgonet_core.snsvm import DEMO_RESULT, Cell, Module, Result
from graphgonet_core.snsvm.comparison import MODEL_TERMS, common_terms, comparable
from graphgonet_core.snsvm.result import DRAWN_GENES, FORMAT, SIGNIFICANT

from ..jobs import store
from ..server.settings import settings
from ..widgets import library
from ..widgets.charts import show_figure
from ..widgets.cohort_form import Form
from ..widgets.job_panel import Panel
from ..widgets.models import MODELS
from ..widgets.module_form import fit_form
from ..widgets.module_score import show_score
from ..widgets.network import show_network
from ..widgets.text import plain

RESULTS = store.Kind("result", FORMAT, Result.load, about="about", option="--snsvm")
FORM = Form("fit")
TERM_COLUMNS: dict[str, Any] = {
    "class": "Class",
    "name": st.column_config.TextColumn("Term", width="large"),
    "fdr": st.column_config.NumberColumn("FDR", help="False discovery rate.", format="%.2g"),
    "rank": st.column_config.NumberColumn("Rank", help="Among the class's terms in the model, by relevance."),
    "hits": st.column_config.NumberColumn("In module", help="The term's genes in the module."),
    "expected": st.column_config.NumberColumn("Expected", help="As many by chance.", format="%.1f"),
    "size": st.column_config.NumberColumn("Size", help="The term's genes that could have been selected."),
    "term": "Id",
}


def page() -> None:
    st.title("Gene modules")
    panel = Panel(RESULTS, FORM, "Open the result")
    if panel.opened():
        st.session_state["modules-tab"] = "Module"
    with st.container():
        entry = library.switcher(RESULTS, settings().results or [DEMO_RESULT], "Result")
    names = ["Module"] if settings().demo else ["Module", "Score a patient", "Your own cohort"]
    tabs = st.tabs(names, key="modules-tab", on_change="rerun")
    if not settings().demo:
        with tabs[2]:  # first, so that a result that does not open can still be deleted
            panel.show("New fit", fit_form)
            st.header("Your results")
            library.manage(RESULTS)
    with tabs[0]:
        result = library.load(RESULTS, entry)
        module = _explore(result, entry)
    if not settings().demo:
        with tabs[1]:
            show_score(FORM, result, module)


def _explore(result: Result, entry: store.Entry) -> Module:
    validation, about, (low, high) = result.validation, result.about, result.validation.interval
    st.markdown(
        f"**{plain(entry.name)}.** A sparse support vector machine (SVM) picks a few linked genes that separate "
        f"the classes. It calls **{validation.accuracy:.0%}** of unseen patients right (95% interval {low:.0%} "
        f"to {high:.0%}; {validation.balanced_accuracy:.0%} averaged over classes).",
        help="By nested cross-validation: λ and β are chosen again, and the genes too, without those patients.",
    )
    if about.uncertified:
        st.warning(f"The optimum was not proven in {about.uncertified:,} of {about.fits:,} fits.")
    prefix = f"{entry.private}-{entry.key}"
    cell, label = _controls(result, prefix)
    module, terms = result.module(cell, label), result.enrichment(cell, label)
    enriched = terms[terms["fdr"] <= SIGNIFICANT]
    if module.genes.empty:
        st.info("No gene is selected here. Lower the sparsity λ.")
    else:
        _network(result, module, enriched)
    _grid(result, module, prefix)
    if not module.genes.empty:
        _enrichment(result, module, terms, len(enriched))
        _both_methods(result, cell)
        _genes(result, module)
    _about(result)
    return module


def _controls(result: Result, prefix: str) -> tuple[Cell, str]:
    grid, label = result.settings, result.targets[0]
    if len(result.targets) > 1:
        label = st.selectbox("Class, against the rest", result.targets, key=f"{prefix}-class")
    if f"{prefix}-sparsity" not in st.session_state:
        _move(prefix, result.chosen)
    sliders = {
        "sparsity": ("Sparsity λ", grid.sparsities, "Lower values let more genes in."),
        "smoothness": ("Smoothness β", grid.smoothnesses, "Higher values grow the module along the network."),
    }
    *places, buttons = st.columns([3, 3, 2], gap="medium", vertical_alignment="center")
    at = [
        place.select_slider(
            title,
            values,
            format_func="{:g}".format,
            help=help,
            key=f"{prefix}-{name}",
            persist_state="session",
        )
        if len(values) > 1
        else values[0]
        for place, (name, (title, values, help)) in zip(places, sliders.items(), strict=True)
    ]
    if len(grid.cells) > 1:
        with buttons.container(horizontal=True):
            help = "The paper's way: start here, raise β, and watch the module grow along the network."
            st.button("Sparsest", help=help, on_click=_move, args=[prefix, grid.cells[0]])
            help = "The smallest connected module among the most accurate ones."
            st.button("Chosen", help=help, on_click=_move, args=[prefix, result.chosen])
    return Cell(*at), label


def _move(prefix: str, cell: Cell) -> None:
    st.session_state.update({f"{prefix}-{name}": value for name, value in cell._asdict().items()})


def _network(result: Result, module: Module, enriched: pd.DataFrame) -> None:
    cell, size, label = module.cell, len(module.genes), plain(module.label)
    connected = result.surface("connectedness", module.label).loc[cell.smoothness, cell.sparsity]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{size:,} gene{'s' * (size > 1)}**, {connected:.0%} with a neighbour here.", width="stretch"
        )
        lone = st.toggle(
            "Lone genes", True, help="Also draw the genes that have no neighbour in the drawing."
        )
        term = st.selectbox(
            "Term to mark",
            enriched.index,
            index=None,
            format_func=lambda term: str(enriched["name"][term]),
            placeholder=f"Marked: all enriched terms ({len(enriched)})"
            if len(enriched)
            else "No enriched term to mark",
            disabled=enriched.empty,
            label_visibility="collapsed",
            width=340,
        )
    rows = [row for one in ([term] if term else enriched.index) for row in result.annotations.rows_of(one)]
    marked = set(result.genes["gene"][rows])
    show_network(module_network(module, marked, lone_genes=lone), "gene-module")
    st.caption(
        f"Blue genes speak for {label} when they are high, and orange ones against it; darker means a heavier "
        "weight. Gold-edged diamonds belong to an enriched term. To zoom, click the drawing and press + or −."
        + f" The {DRAWN_GENES} heaviest genes are drawn."
        * (size > DRAWN_GENES)
    )


def _grid(result: Result, module: Module, prefix: str) -> None:
    if len(result.settings.cells) == 1:
        return
    st.header("Choosing a module")
    st.markdown(
        "Start from the sparsest model, at the bottom left, and raise β until the module hangs together while "
        "its accuracy holds. The square is the module above, and the ring is the chosen one. Click to move."
    )

    def clicked(name: str) -> None:
        for point in st.session_state[name]["selection"]["points"]:
            _move(
                prefix, Cell(result.settings.sparsities[point["x"]], result.settings.smoothnesses[point["y"]])
            )

    maps = {
        "size": ("Genes", "In the module."),
        "connectedness": ("Connectedness", "The share of its genes that have a neighbour in it."),
        "balanced_accuracy": (
            "Balanced accuracy",
            "Cross-validated. It flatters whichever cell you pick by it, so quote the figure at the top.",
        ),
    }
    with st.container(horizontal=True):
        for column, (title, help) in maps.items():
            surface, name = result.surface(column, module.label), f"grid-{column}"
            with st.container(width=305, gap=None):
                st.markdown(f"**{title}**", help=help)
                figure = grid_map(surface, module.cell, result.chosen, share=column != "size")
                show_figure(figure, surface, name, on_select=partial(clicked, name))


def _enrichment(result: Result, module: Module, terms: pd.DataFrame, count: int) -> None:
    st.header("Enriched terms")
    threshold, (sparsity, smoothness) = f"at a false discovery rate of {SIGNIFICANT:.0%}", module.cell
    if count:
        st.markdown(
            f"**{count} term{'s are' if count > 1 else ' is'} enriched** in this module, {threshold}."
        )
    else:
        larger = (beta for beta in result.settings.smoothnesses if beta > smoothness)
        fdrs = ((beta, result.enrichment(Cell(sparsity, beta), module.label)["fdr"]) for beta in larger)
        first = next((beta for beta, fdr in fdrs if (fdr <= SIGNIFICANT).any()), None)
        hint = f" Raise the β slider to {first:g} for the first." if first else ""
        st.markdown(f"**No term is enriched** in this module, {threshold}.{hint} These come nearest.")
    _term_table(terms.head(count or 5).reset_index())
    _download(terms, "enrichment", "All terms as CSV")
    st.caption(
        "The test is optimistic: it takes genes to be independent, but linked and co-expressed genes enter "
        "together, so shuffled labels give enriched terms too. A term describes the module, and is not "
        "evidence about the disease."
    )


def _both_methods(result: Result, cell: Cell) -> None:
    entries = [
        e for e in library.entries(MODELS, settings().models) if e.cohort == result.about.cohort_sha256
    ]
    # The model in the sidebar if it fits, or else the newest.
    entries.sort(key=lambda entry: entry == st.session_state.get("model-entry"))
    models = (library.load(MODELS, entry) for entry in reversed(entries))
    st.header("Terms that both methods find")
    if not (model := next((model for model in models if comparable(model, result)), None)):
        st.markdown(
            "This needs a GraphGONet model of the same file, classes and ontology, and there is none here."
        )
        return
    terms = common_terms(model, result, cell)
    both = terms.loc[terms["fdr"] <= SIGNIFICANT, "term"].nunique()
    st.markdown(
        f"Of each class's {MODEL_TERMS} most relevant terms in the model **{plain(model.card.name)}**, "
        f"**{both or 'none'} {'are' if both > 1 else 'is'} also enriched** in the module, and "
        f"{terms['term'].nunique()} of those tested hold at least one of its genes."
    )
    if len(terms):
        _term_table(terms)
        _download(terms, "both-methods", "These terms as CSV")
        st.caption("A term can speak for a class by being low in it. The count is over all classes.")


def _genes(result: Result, module: Module) -> None:
    st.header("How often each gene is selected")
    stability = result.stability(module.cell, module.label)
    steady = (module.genes["frequency"] >= 0.5).sum()
    st.markdown(
        f"**{steady:,} of the {len(module.genes):,} genes** are selected in at least half of "
        f"{result.about.resamples} resamples of the cohort. These overlap, so a new cohort would repeat fewer."
    )
    left, right = st.columns(2)
    with left:
        show_figure(stability_bars(stability, module.label), stability, "selection-frequency")
    right.dataframe(
        module.genes,
        height=480,
        hide_index=True,
        column_order=["symbol", "weight", "frequency"],
        column_config={
            "symbol": "Gene",
            "weight": st.column_config.NumberColumn("Weight", format="%+.4f"),
            "frequency": st.column_config.NumberColumn("Selected", format="percent"),
        },
    )


def _about(result: Result) -> None:
    about, validation = result.about, result.validation
    st.header("About this result")
    classes = ", ".join(
        f"{label} ({size:,} samples, {validation.recall[label]:.0%} called right)"
        for label, size in about.class_sizes.items()
    )
    method = (
        f"{about.candidates:,} genes and {about.network_edges:,} edges of {about.network} could be selected, "
        f"with a {'hard' if about.hard_margin else 'soft'} margin. Terms: {about.ontology}."
    )
    for text in filter(None, [about.description, f"Classes: {classes}.", " ".join([method, *about.notes])]):
        st.markdown(plain(text))


def _term_table(terms: pd.DataFrame) -> None:
    order = [column for column in TERM_COLUMNS if column in terms]
    st.dataframe(terms, hide_index=True, column_order=order, column_config=TERM_COLUMNS)


def _download(table: pd.DataFrame, name: str, label: str) -> None:
    st.download_button(
        label, partial(csv_bytes, table), f"{name}.csv", "text/csv", on_click="ignore", type="tertiary"
    )
