"""The call, how far to trust it, and its reports."""

from functools import partial

import pandas as pd
import streamlit as st

from graphgonet_core import reports
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.patient import probability_chart

from ..charts import show_figure
from ..text import plain
from .layout import row, show_facts

_BANNERS = {"confident": st.info, "uncertain": st.warning, "out_of_scope": st.error}


def show_call(explanation: Explanation) -> None:
    # Not a heading: a click on its anchor would put the call in the address.
    banner = _BANNERS[explanation.call.status]
    banner(f"**{plain(wording.headline(explanation))}**  \n{plain(wording.grounds(explanation))}")


def show_trust(explanation: Explanation) -> None:
    model, call = explanation.model, explanation.call
    if call.label is None:
        st.markdown("**Each outcome on test patients**", help=wording.TRUST_KEY)
        show_facts(wording.outcome_facts(model), wording.OUTCOMES[call.status])
        return
    chances, outcomes, own = row("trust", 3)
    with chances:
        st.markdown(
            "**Probability**", help="Among the classes that the model knows, if the sample is of one."
        )
        shown = {label: wording.chance(p) for label, p in wording.likeliest_classes(explanation).items()}
        numbers = pd.DataFrame(shown.items(), columns=["class", "probability"])
        show_figure(probability_chart(explanation), numbers, "probabilities")
    with outcomes:
        st.markdown("**Each outcome on test patients**", help=wording.TRUST_KEY)
        show_facts(wording.outcome_facts(model), wording.OUTCOMES[call.status])
    with own:
        st.markdown("**This class on test patients**")
        show_facts(wording.class_facts(model, call.label))


def show_report_buttons(explanation: Explanation) -> None:
    """A report is made when it is asked for."""
    stem = f"{reports.file_stem(explanation.sample)}_{explanation.receipt.sha256[:8]}"
    for name, make, mime in [
        ("PDF", reports.pdf_report, "application/pdf"),
        ("HTML", reports.html_report, "text/html"),
    ]:
        file = f"{stem}.{name.lower()}"
        st.download_button(
            f"{name} report",
            partial(make, explanation),
            file,
            mime,
            on_click="ignore",
            icon=":material/download:",
        )
