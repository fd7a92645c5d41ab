"""Getting samples in and out: the upload box, the examples, files that were refused, and Forget."""

from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from graphgonet_core import Model
from graphgonet_core.figures import wording
from graphgonet_core.io.sources import Upload, listing

from ...server.settings import settings
from ..own_labels import LABELS
from ..text import plain
from .caseload import MAX_SAMPLES, Caseload
from .examples import Example, examples
from .files import File
from .quality import show_unit_choice

MOST_REFUSALS_OPEN = 3


def receive(caseload: Caseload, model: Model) -> None:
    """List what the last upload brought, for `read`."""
    caseload.use(model)
    if files := _in_the_box(caseload):
        caseload.add(Upload(file.name, file.getvalue()) for file in files)
        _release(caseload, files)


def read(caseload: Caseload) -> None:
    with st.spinner("Reading and explaining"):
        caseload.read()


def show_upload_box(caseload: Caseload) -> None:
    """Draw it in the same place in every run: a box that is replaced drops a file that is still on its way."""
    if settings().demo:
        return
    kind = (
        "Microarray probe sets"
        if caseload.model.normaliser.kind == "probe"
        else "RNA-seq counts, TPM or FPKM"
    )
    st.html(Path(__file__).with_suffix(".css"))
    st.file_uploader(
        f"**Upload expression files.** {kind}, as the laboratory sent them, with a sample sheet if you have one.",
        accept_multiple_files=True,
        key=_box_key(caseload),
        help="GDC, HTSeq, STAR, RSEM, salmon, kallisto, featureCounts, GCT, GEO, h5ad, Parquet, xlsx or any "
        f"table of genes, gzipped, zipped or not; up to {MAX_SAMPLES:,} samples. A sample sheet has the column "
        "sample, and any of site, sex, number, specimen and comment. Files stay in the server's memory, are "
        "never written to disk, and go when you click Forget.",
    )


def show_forget_button(caseload: Caseload) -> None:
    def forget() -> None:
        _release(caseload, _in_the_box(caseload))
        caseload.forget()
        LABELS.clear()

    st.button("Forget all", "forget", on_click=forget, icon=":material/close:")


def show_introduction(model: Model) -> None:
    st.title("Tumour type from gene expression, explained", anchor=False)
    st.write(
        f"GraphGONet reads a gene expression profile and names the likeliest of {len(model.classes)} types. "
        "It says how far to trust that call, and which genes and biological processes are behind it."
    )
    if settings().demo:
        st.info("This demonstration takes no uploads. Install GraphGONet to use your own files.")


def show_examples(caseload: Caseload) -> None:
    model = caseload.model
    offered = examples(model)
    by_type = [example for example in offered if example.label]
    featured = [example for example in by_type if example.real] or by_type[:1]
    st.markdown("**Or try an example**")
    with st.container(horizontal=True):
        for number, example in enumerate([*featured, *(each for each in offered if not each.label)]):
            title = f"Average of {example.title}" if example.label and not example.real else example.title
            kind: Literal["primary", "secondary"] = "secondary" if number else "primary"
            st.button(plain(title), f"try-{number}", on_click=_try, args=[caseload, example], type=kind)
    st.markdown(f"**The {len(by_type)} types that this model ({plain(model.card.name)}) knows**")
    names = model.card.class_names
    with st.container(horizontal=True, gap="xsmall"):
        for example in sorted(by_type, key=lambda each: names[str(each.label)]):
            name, key = plain(names[str(example.label)]), f"class-{by_type.index(example)}"
            st.button(name, key, on_click=_try, args=[caseload, example], size="small")
    st.caption(
        "Click a type for an example: a real patient where one is shipped, otherwise the type's average. "
        f"{plain(wording.unnamed_types(model))} For those it usually answers “uncertain” or “out of scope”."
    )
    # The browser takes a second to load Plotly, which it can spend while the visitor picks a file.
    with st.container(key="unseen"):
        st.plotly_chart({"data": [{"type": "bar"}]}, key="preload")


def show_refusals(caseload: Caseload) -> None:
    """The files that were refused, and the sample sheets. Each stays until it is dismissed."""
    count = len(caseload.batch.refusals)
    refused = [file for file in caseload.batch.files if file.contents.refusals]
    if refused:
        many = count > MOST_REFUSALS_OPEN
        with st.expander(f":red[**{count} files were refused**]") if many else st.container():
            for file in refused:
                _show_refused(caseload, file)
    for file in caseload.batch.files:
        if file.contents.sheet:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(f"**{plain(file.name)} is a sample sheet.** {plain(file.contents.sheet_use)}")
                _show_dismiss_button(caseload, file)


def recall_refusals(caseload: Caseload) -> None:
    """A line for the views that do not list them."""
    if names := [name for name, _ in caseload.batch.refused]:
        st.caption(f":red[**Refused:** {plain(listing(names))}.] All samples says why.")


def _show_refused(caseload: Caseload, file: File) -> None:
    refusals = file.contents.refusals
    lines = [
        f"**{'This file' if name in reason else plain(name)} was refused.** {plain(reason)}"
        for name, reason, _ in refusals
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error("  \n".join(lines))
        if file.unit or any(refusal.kind == "unit" for refusal in refusals):
            show_unit_choice(file)
        _show_dismiss_button(caseload, file)


def _show_dismiss_button(caseload: Caseload, file: File) -> None:
    st.button("Dismiss", f"dismiss-{file.key}", on_click=caseload.dismiss, args=[file], type="tertiary")


def _try(caseload: Caseload, example: Example) -> None:
    caseload.add(example.files(), example)


def _box_key(caseload: Caseload) -> str:
    """Only Forget changes it, which empties the box and drops what is on its way."""
    return f"upload-{caseload.times_forgotten}"


def _in_the_box(caseload: Caseload) -> list[UploadedFile]:
    """The box goes on listing the files that were taken out of it."""
    files = st.session_state.get(_box_key(caseload)) or []
    return [file for file in files if isinstance(file, UploadedFile) and file.file_id not in caseload.taken]


def _release(caseload: Caseload, files: list[UploadedFile]) -> None:
    """Streamlit would keep its own copies until the session ends, even of a forgotten patient."""
    context = get_script_run_ctx()
    for file in files:
        caseload.taken.add(file.file_id)
        if context:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
