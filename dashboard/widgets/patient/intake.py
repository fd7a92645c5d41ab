"""Getting samples in: the upload box, the examples, and files that were refused."""

import re
from typing import Literal

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from graphgonet_core import Model

from ...server.settings import settings
from ..library import as_upload
from ..text import plain
from .caseload import MAX_SAMPLES, Caseload
from .examples import Example, examples
from .receipt import show_unit_choice

MOST_REFUSALS_OPEN = 3


def take_in(caseload: Caseload, model: Model) -> None:
    """Read what the last click or upload brought, before anything is drawn."""
    with st.spinner("Reading and explaining"), caseload.lock:
        caseload.use(model)
        if files := st.session_state.get(f"upload-{caseload.uploads}"):
            caseload.uploads += 1
            # Streamlit would keep its own copy until the session ends, even of a forgotten patient.
            if context := get_script_run_ctx():
                for file in files:
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            caseload.add(map(as_upload, files))


def show_welcome(caseload: Caseload) -> None:
    model = caseload.model
    st.title("Tumour type from gene expression, explained")
    st.write(
        f"GraphGONet reads a gene expression profile and names the likeliest of {len(model.classes)} classes. "
        f"It says how far to trust that call, and which {plain(model.card.ontology)} terms and genes are behind it."
    )
    show_refusals(caseload)
    show_upload_box(caseload)
    *by_class, many, outside = examples(model)
    st.markdown("**Or try an example**")
    _show_examples(caseload, [*([each for each in by_class if each.real] or by_class[:1]), many, outside])
    st.markdown(f"**The {len(by_class)} classes that this model ({plain(model.card.name)}) knows**")
    names = model.card.class_names
    with st.container(horizontal=True, gap="xsmall"):
        for example in sorted(by_class, key=lambda each: names[str(each.label)]):
            name, key = plain(names[str(example.label)]), f"class-{by_class.index(example)}"
            st.button(name, key, on_click=_try, args=[caseload, example], size="small")
    st.caption(
        "Click a class for an example: a real patient where one is shipped, otherwise the class's average. "
        "The model cannot name any other type; for those it usually answers “uncertain” or “out of scope”."
    )
    # The browser takes a second to load Plotly, which it can spend while the visitor picks a file.
    with st.container(key="unseen"):
        st.plotly_chart({"data": [{"type": "bar"}]}, key="preload")


def show_upload_box(caseload: Caseload) -> None:
    if settings().demo:
        st.info("This demonstration takes no uploads. Install GraphGONet to use your own files.")
        return
    kind = (
        "Microarray probe sets"
        if caseload.model.normaliser.kind == "probe"
        else "RNA-seq counts, TPM or FPKM"
    )
    st.file_uploader(
        f"**Upload expression files.** {kind}, as the laboratory sent them: one sample or many.",
        accept_multiple_files=True,
        key=f"upload-{caseload.uploads}",
        help="GDC, HTSeq, STAR, RSEM, salmon, kallisto, featureCounts, GCT, GEO, h5ad, Parquet, xlsx or any "
        f"table of genes, gzipped or not; up to {MAX_SAMPLES:,} samples. Files stay in the server's memory, are "
        "never written to disk, and go when you click Forget.",
    )


def show_refusals(caseload: Caseload) -> None:
    refused = caseload.batch.refused
    if not refused:
        return
    many = len(refused) > MOST_REFUSALS_OPEN
    with st.expander(f":red[**{len(refused)} files were refused**]") if many else st.container():
        for file in refused:
            name = "This file" if file.upload.name in file.refusal else plain(file.upload.name)
            st.error(f"**{name} was refused.** {plain(file.refusal)}")
            if file.unit or re.search("unit|scale|logarithm", file.refusal):
                show_unit_choice(caseload, file)


def _show_examples(caseload: Caseload, some: list[Example]) -> None:
    with st.container(horizontal=True):
        for number, example in enumerate(some):
            title = example.title if example.real or not example.label else f"Average of {example.title}"
            kind: Literal["primary", "secondary"] = "secondary" if number else "primary"
            st.button(plain(title), f"try-{number}", on_click=_try, args=[caseload, example], type=kind)


def _try(caseload: Caseload, example: Example) -> None:
    with caseload.lock:
        caseload.add(example.files(), example)
