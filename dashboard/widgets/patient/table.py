"""The table of samples. Unlike `st.dataframe` it keeps its sort, wraps long names, and opens a row only when asked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from graphgonet_core.explanation.differential import also_possible
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.tables import strongest_term
from graphgonet_core.model.class_names import is_normal

from .caseload import Batch, Caseload

ROWS = 50

_table = st.components.v2.component(
    "samples_table",
    html='<table aria-label="Samples"><thead></thead><tbody></tbody></table>',
    js=Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
    css=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
)


def _probability(explanation: Explanation) -> float:
    call = explanation.call
    return call.probabilities[call.label] if call.label else -1


# What each column is sorted by. The first, "No.", is the order of loading.
_SORT_KEYS: dict[str, Callable[[Explanation], Any]] = {
    "No.": lambda each: 0,
    "Sample": lambda each: each.sample.casefold(),
    "Outcome": lambda each: list(wording.OUTCOMES).index(each.call.status),
    "Answer": lambda each: each.model.card.class_names.get(each.call.label or "", "").casefold(),
    "Probability": _probability,
    "Strongest term": lambda each: (strongest_term(each) or "").casefold(),
}


def show_samples(caseload: Caseload) -> None:
    batch, (column, falling) = caseload.batch, caseload.sort
    order = sorted(
        range(len(batch.samples)),
        key=lambda row: (_SORT_KEYS[column](batch.samples[row]), row),
        reverse=falling,
    )
    pages = -(-len(order) // ROWS)
    page = caseload.table_page = min(caseload.table_page, pages)
    rows = [_row(batch, position) for position in order[(page - 1) * ROWS : page * ROWS]]
    data = {"columns": list(_SORT_KEYS), "sorted": column, "falling": falling, "rows": rows}
    _table(
        key="calls", data=data, on_action_change=lambda: _act(caseload, st.session_state["calls"]["action"])
    )
    if pages > 1:
        st.session_state["calls-page"] = page
        st.pagination(
            pages,
            key="calls-page",
            on_change=lambda: setattr(caseload, "table_page", st.session_state["calls-page"]),
        )


def _row(batch: Batch, position: int) -> dict[str, Any]:
    """A cell is its text and the small print under it."""
    sample = batch.entries[position]
    each, number = sample.explanation, sample.notes.case.number
    call = each.call
    known = [number and f"Case {number}", each.clinical.site, each.clinical.sex, each.receipt.file]
    cells = [
        (f"{position + 1}", ""),
        (each.sample, " · ".join(filter(None, known))),
        (wording.OUTCOMES[call.status], wording.SWAP if call.possible_swap else ""),
        (wording.finding(each), _caveat(each)),
        (wording.chance(_probability(each)) if call.label else "", ""),
        (strongest_term(each) or "", ""),
    ]
    return {"key": sample.notes.key, "status": call.status, "cells": cells}


def _caveat(explanation: Explanation) -> str:
    call, names = explanation.call, explanation.model.card.class_names
    caveats = ["Does not rule out disease."] if is_normal(call.label) else []
    if others := also_possible(call):
        caveats.append(f"Also possible: {', '.join(wording.in_sentence(names[label]) for label in others)}.")
    return " ".join(caveats)


def _act(caseload: Caseload, action: dict[str, Any] | None) -> None:
    """A row is named by its sample's key, which stays true if the table has changed since it was drawn."""
    verb, target = (action["verb"], action["target"]) if action else ("", "")
    if verb == "sort" and target in _SORT_KEYS:
        caseload.sort, caseload.table_page = (target, caseload.sort == (target, False)), 1
    for position, sample in enumerate(caseload.batch.entries):
        if str(sample.notes.key) == target and verb == "open":
            caseload.open(position)
        elif str(sample.notes.key) == target and verb == "remove":
            caseload.remove(sample.notes)
