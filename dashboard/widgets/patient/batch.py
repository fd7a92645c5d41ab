"""Many samples at once, and two side by side."""

from collections import Counter
from collections.abc import Callable

import streamlit as st

from graphgonet_core.figures import wording
from graphgonet_core.figures.samples import comparison_chart, relevance_heat_map
from graphgonet_core.figures.tables import compare
from graphgonet_core.io.export import csv_bytes, xlsx_bytes
from graphgonet_core.reports import parts, zipped_reports

from .. import address, browser
from ..charts import show_figure
from ..text import plain
from .caseload import Batch, Caseload
from .layout import row, show_part
from .table import show_samples

MOST_REPORTS = 1000  # the browser gives up on a download that takes three minutes to make
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_all(caseload: Caseload) -> None:
    batch = caseload.batch
    counts = Counter(each.call.status for each in batch.samples)
    tally = ", ".join(
        f"{counts[status]:,} {name.lower()}" for status, name in wording.OUTCOMES.items() if counts[status]
    )
    total = "1 sample" if len(batch.samples) == 1 else f"{len(batch.samples):,} samples"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(f"{total}: {tally}", anchor=False)
        _show_exports(batch)
    show_samples(caseload)
    st.caption(
        "Click a row to open that sample, or a heading to sort. A sample sheet can be added like any file."
    )
    if len(batch.samples) > 1 and st.button(
        "See them as a cohort: map, clusters and confusion matrix", icon=":material/groups:"
    ):
        address.go_to("cohort")
    if not (table := batch.relevances).empty:
        st.subheader("The terms behind the calls", anchor=False)
        st.caption(
            "A column is a sample, gathered by call. Colour is a term's relevance: what it adds to the score of "
            "that call. Samples that are out of scope are left out."
        )
        numbers = table.set_axis([batch.titles[position] for position, _, _ in table.columns], axis=1)
        chart = relevance_heat_map(caseload.model, table, browser.width())
        show_figure(chart, numbers, "relevance-heat-map")


def show_pair(caseload: Caseload) -> None:
    batch = caseload.batch
    positions = _pair(caseload)
    caseload.pair = batch.entries[positions[0]].notes, batch.entries[positions[1]].notes
    for column, name, position in zip(row("pair", 2), ("First", "Second"), positions, strict=True):
        with column:
            st.session_state[f"pair-{name}"] = batch.titles[position]
            st.selectbox(
                f"{name} sample", batch.titles, key=f"pair-{name}", on_change=_choose_pair, args=[caseload]
            )
            show_part(parts.answer(batch.samples[position])._replace(facts={}))
    first, second = (batch.samples[position] for position in positions)
    if first.call.label is None or second.call.label is None:
        st.write("A sample that is out of scope has no evidence to compare.")
        return
    one, other = (
        plain(caseload.model.card.class_names[label]) for label in (first.call.label, second.call.label)
    )
    left = "against it" if first.call.label == second.call.label else f"for **{other}**"
    st.write(
        f"Each sample's strongest terms. Bars to the right speak for **{one}**, and bars to the left {left}."
    )
    table, titles = compare(first, second), (batch.titles[positions[0]], batch.titles[positions[1]])
    numbers = table.rename(columns={"first": titles[0], "second": titles[1]})
    show_figure(comparison_chart(table, titles, browser.width()), numbers, "side-by-side")


def _pair(caseload: Caseload) -> list[int]:
    """The two that were chosen, or else the open sample and the first with another call."""
    batch, first = caseload.batch, caseload.position
    if caseload.pair:
        chosen = [position for notes in caseload.pair if (position := batch.position_of(notes)) is not None]
        if len(chosen) == 2:
            return chosen
    labels = [each.call.label for each in batch.samples]
    others = [number for number in range(len(labels)) if number != first]
    return [
        first,
        next((number for number in others if labels[number] not in (labels[first], None)), others[0]),
    ]


def _choose_pair(caseload: Caseload) -> None:
    batch = caseload.batch
    first, second = (batch.titles.index(st.session_state[f"pair-{name}"]) for name in ("First", "Second"))
    caseload.pair = batch.entries[first].notes, batch.entries[second].notes


def _show_exports(batch: Batch) -> None:
    def zipped() -> bytes:
        return zipped_reports(batch.samples, [entry.notes.case for entry in batch.entries], batch.refused)

    downloads: list[tuple[str, Callable[[], bytes], str, str]] = [
        ("CSV", lambda: csv_bytes(batch.calls()), "calls.csv", "text/csv"),
        ("Excel", lambda: xlsx_bytes({"Calls": batch.calls()}), "calls.xlsx", _XLSX),
        ("All reports (zip)", zipped, "reports.zip", "application/zip"),
    ]
    if len(batch.samples) > MOST_REPORTS:
        downloads.pop()
        st.caption(f"For more than {MOST_REPORTS:,} reports, use `graphgonet report FILE --out reports.zip`.")
    for name, make, file, mime in downloads:
        st.download_button(name, make, file, mime, on_click="ignore", icon=":material/download:")
