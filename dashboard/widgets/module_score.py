"""An uploaded sample's SVM score, gene by gene."""

import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.figures.modules import score_bars, score_parts
from graphgonet_core.profiles import read_profiles
from graphgonet_core.snsvm import Module, Result

from . import library
from .charts import show_figure
from .cohort_form import Form, for_the_page
from .text import plain


def show_score(form: Form, result: Result, module: Module) -> None:
    label, cell = plain(module.label), module.cell
    st.warning(
        f"The SVM does not check that a sample resembles its cohort ({plain(', '.join(result.classes))}). It "
        "scores any tissue, and the score means something only for the cohort's own tissue and platform."
    )
    if not (file := form.upload("Expression file")):
        form.forget("patient")
        return
    if module.genes.empty:
        st.info("The module has no gene to score with. Lower the sparsity λ.")
        return
    try:
        profiles = form.read("patient", [file], lambda: read_profiles(library.as_upload(file)))
        sample = (
            st.selectbox("Sample", profiles.samples) if len(profiles.samples) > 1 else profiles.samples[0]
        )
        scores = result.score(profiles.take([profiles.samples.index(sample)]), cell, module.label)
    except InputError as error:
        st.error(for_the_page(error))
        return
    total = round(scores.total[sample], 2)
    st.markdown(
        f"**{plain(sample)} scores {total:+.2f}, {'for' if total > 0 else 'against'} {label}**"
        f"{', but inside the margin' * bool(abs(total) < 1)}. The SVM aims to put the cohort's own samples at "
        f"+1 or above for {label}, and the rest at −1 or below."
    )
    show_figure(score_bars(scores, sample), score_parts(scores, sample), "svm-score")
    st.caption(
        f"A bar is a gene's weight times its standardised expression, and the bars add up to the score. The "
        f"module is that at λ {cell.sparsity:g}, β {cell.smoothness:g}; the file has "
        f"{scores.coverage[sample]:.0%} of its genes, by weight."
    )
