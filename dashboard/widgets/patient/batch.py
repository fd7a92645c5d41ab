"""Many samples at once, and two side by side."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from graphgonet_core.figures import wording
from graphgonet_core.figures.samples import comparison_chart, relevance_heat_map
from graphgonet_core.figures.tables import compare
from graphgonet_core.io.export import csv_bytes, xlsx_bytes
from graphgonet_core.reports import zipped_reports

from ..charts import show_figure
from ..text import plain
from .answer import show_call
from .caseload import Batch, Caseload
from .layout import row

MOST_REPORTS = 500  # the browser gives up on a download that takes three minutes to make
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_all(caseload: Caseload) -> None:
    batch = caseload.batch
    counts = batch.calls["Outcome"].value_counts()
    tally = ", ".join(
        f"{counts[name]:,} {name.lower()}" for name in wording.OUTCOMES.values() if name in counts
    )
    st.subheader(f"{len(batch.samples):,} sample{'s' * (len(batch.samples) > 1)}: {tally}", anchor=False)

    def open_row() -> None:
        if cells := st.session_state["calls"]["selection"]["cells"]:
            caseload.open(cells[0][0])

    shown = batch.calls[
        ["Sample", "Outcome", "Call", "Probability", "Strongest term", "Also possible", "File"]
    ]
    probability = st.column_config.NumberColumn(format="%.1f%%", help="Never shown above 99.9%.")
    name_width = int(min(40 + 7.5 * shown["Sample"].str.len().max(), 250))
    st.dataframe(
        shown.assign(Probability=100 * shown["Probability"]),
        height=min(35 * len(shown) + 38, 460),
        hide_index=True,
        column_config={"Probability": probability, "Sample": st.column_config.Column(width=name_width)},
        placeholder="",
        key="calls",
        on_select=open_row,
        selection_mode="single-cell",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a row to open that sample, or a heading to sort.")
        downloads: list[tuple[str, Callable[[], bytes], str, str]] = [
            ("CSV", lambda: csv_bytes(_export(batch)), "calls.csv", "text/csv"),
            ("Excel", lambda: xlsx_bytes({"Calls": _export(batch)}), "calls.xlsx", _XLSX),
            ("All reports (zip)", partial(zipped_reports, batch.samples), "reports.zip", "application/zip"),
        ]
        if len(batch.samples) > MOST_REPORTS:
            downloads.pop()
            st.caption(
                f"For more than {MOST_REPORTS} reports, use `graphgonet report FILE --out reports.zip`."
            )
        for name, make, file, mime in downloads:
            st.download_button(name, make, file, mime, on_click="ignore", icon=":material/download:")
    if not (table := batch.relevances).empty:
        st.subheader("The terms behind the calls")
        st.caption(
            "A column is a sample, gathered by call. Colour is a term's relevance: what it adds to the score of "
            "that call. Samples that are out of scope are left out."
        )
        numbers = table.set_axis([batch.titles[position] for position, _, _ in table.columns], axis=1)
        show_figure(relevance_heat_map(caseload.model, table), numbers, "relevance-heat-map")


def show_pair(caseload: Caseload) -> None:
    samples, titles = caseload.batch.samples, caseload.batch.titles
    labels, first = [each.call.label for each in samples], caseload.position
    others = [number for number in range(len(samples)) if number != first]
    second = next((number for number in others if labels[number] not in (labels[first], None)), others[0])
    chosen = []
    for column, name, default in zip(row("pair", 2), ("First", "Second"), (first, second), strict=True):
        with column:
            chosen.append(titles.index(st.selectbox(f"{name} sample", titles, default)))
            show_call(explanation := samples[chosen[-1]])
            if label := explanation.call.label:
                st.caption(plain(f"Probability {wording.chance(explanation.call.probabilities[label])}"))
    first, second = chosen
    if None in (labels[first], labels[second]):
        st.write("A sample that is out of scope has no evidence to compare.")
        return
    one, other = (plain(caseload.model.card.class_names[str(labels[number])]) for number in chosen)
    st.write(
        f"Each sample's strongest terms. Bars to the right speak for **{one}**, and bars to the left "
        + ("against it." if labels[first] == labels[second] else f"for **{other}**.")
    )
    table = compare(samples[first], samples[second])
    show_figure(comparison_chart(table, (titles[first], titles[second])), table, "side-by-side")


def _export(batch: Batch) -> pd.DataFrame:
    """The calls, and a row for each refused file, so that none goes missing unnoticed."""
    refusals = [
        {"File": file.upload.name, "Outcome": "Refused", "Reason": file.refusal} for file in batch.refused
    ]
    return pd.DataFrame([*batch.calls.to_dict("records"), *refusals])
