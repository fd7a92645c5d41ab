"""Work that the first visitor would otherwise wait for, done while their browser is still starting."""

import gc
import logging
from contextlib import suppress
from importlib import import_module
from threading import Lock, Thread
from types import ModuleType

from threadpoolctl import threadpool_limits

from graphgonet_core.errors import InputError

from .settings import settings

# Two threads that import one large package at once can each see it half loaded.
IMPORTING = Lock()


def import_view(name: str) -> ModuleType:
    with IMPORTING:
        return import_module(f"..views.{name}", __package__)


def start() -> None:
    thread = Thread(target=_explain_an_example, daemon=True)
    # Streamlit would warn that this thread has no page on which to show its spinner.
    logger = logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context")
    logger.addFilter(lambda record: record.threadName != thread.name)
    thread.start()


def _explain_an_example() -> None:
    import_view("patient")
    from graphgonet_core.figures.relevance import relevance_chart
    from graphgonet_core.reports import html_report

    from ..jobs import store
    from ..widgets import library
    from ..widgets.models import MODELS
    from ..widgets.patient.examples import examples

    threadpool_limits(1, "blas")  # its idle threads spin, and take a core from the other visitors
    with suppress(InputError):  # the page will say what is wrong
        model = library.load(MODELS, store.shared_entries(MODELS, settings().models)[0])
        example = min(examples(model), key=lambda each: not each.real)
        (explanation,) = model.explain(example.files()[0], unit=example.unit)
        relevance_chart(explanation).to_json()
        html_report(explanation)  # the page draws the same parts, from the same templates and markers' ranges
    for name in ("model", "terms", "clusters", "search", "validation", "modules"):
        import_view(name)
    from graphgonet_core.genes.aliases import genes_called

    genes_called("p53")  # the first search would read the table of aliases
    # Streamlit collects garbage after every click. This spares it the walk through all that is loaded for good.
    gc.collect()
    gc.freeze()
