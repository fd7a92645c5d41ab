"""An uploaded sample's SVM score, gene by gene."""

import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.figures.modules import score_bars
from graphgonet_core.snsvm import Result, Scores

from .charts import show_figure
from .form import Form, for_the_page
from .module_grid import choose_module
from .text import plain


def show_score(form: Form, result: Result, name: str) -> None:
    st.markdown(
        f"Score a sample under **{plain(name)}**. It needs a whole profile of the cohort's own tissue and platform, "
        "and is checked against the cohort first."
    )
    module = choose_module(result)
    if not (file := form.upload("Expression file")):
        form.forget("patient")
        return
    if module.genes.empty:
        st.info("The module has no gene to score with. Lower the sparsity λ.")
        return
    try:
        profiles = form.read("patient", [file, result.about], lambda: result.read(file))
        sample = (
            st.selectbox("Sample", profiles.samples) if len(profiles.samples) > 1 else profiles.samples[0]
        )
        scores = result.score(profiles.take([profiles.samples.index(sample)]), module.cell, module.label)
    except InputError as error:
        st.error(for_the_page(error))
        return
    if scores.cautions:
        st.error(f"**No score.** {plain(' '.join(scores.cautions))}")
    else:
        _show(scores, sample, name)


def _show(scores: Scores, sample: str, name: str) -> None:
    module = scores.module
    st.markdown(
        f"**{plain(scores.sentence(sample))}** The SVM aims to put the cohort's own samples at +1 or above for "
        f"{plain(module.label)}, and the rest at −1 or below."
    )
    about = {"sample": sample, "class": module.label, "result": name, "cell": str(module.cell)}
    show_figure(score_bars(scores, sample), scores.parts(sample), "svm-score", title="SVM score", about=about)
    st.caption(
        "A bar is a gene's weight times its standardised expression, and the bars add up to the score. The sample "
        f"resembles the cohort (distance {scores.distance[sample]:.1f}, limit {scores.distance_limit:.1f}), and has "
        f"{scores.coverage[sample]:.0%} of the module's genes, by weight."
    )
