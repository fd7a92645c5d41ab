"""What surrounds every page: the account, navigation, the research-use line and errors."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st

from graphgonet_core.errors import InputError

from .server import access, warm_up
from .server.settings import settings
from .widgets import address, browser
from .widgets.text import plain

RESEARCH_USE = "For research use only. Not a medical device, and not for diagnosis or treatment decisions."
_LOGO, _MARK = (
    Path(__file__).with_name(f"{name}.svg").read_text(encoding="utf-8") for name in ("logo", "mark")
)


class View(NamedTuple):
    """A page: the function `page` in `views/<name>.py`, at the address `/<name>`."""

    name: str
    title: str
    icon: str
    in_demo: bool = True

    def show(self) -> None:
        warm_up.import_view(self.name).page()

    def as_page(self) -> "st.Page":
        return st.Page(self.show, title=self.title, icon=self.icon, url_path=self.name)


# The first is the home page, whose address is `/` alone.
VIEWS = {
    "For the clinician": [
        View("patient", "Patient", ":material/person:"),
        View("model", "Model", ":material/fact_check:"),
    ],
    "For the biologist": [
        View("terms", "Terms", ":material/bar_chart:"),
        View("clusters", "Clusters", ":material/account_tree:"),
        View("search", "Search", ":material/search:"),
        View("modules", "Gene modules", ":material/hub:"),
        View("validation", "Validation", ":material/science:"),
    ],
    "Your own data": [
        View("cohort", "Your cohort", ":material/groups:"),
        View("train", "Train", ":material/model_training:", in_demo=False),
    ],
}


def show() -> None:
    """Draw the page that the visitor asked for."""
    st.set_page_config(page_title="GraphGONet", page_icon=_MARK, layout="wide", initial_sidebar_state=250)
    st.caption(RESEARCH_USE)
    st.logo(_LOGO, size="large", icon_image=_MARK)
    groups = {
        group: [view.as_page() for view in views if view.in_demo or not settings().demo]
        for group, views in VIEWS.items()
    }
    pages = {group: pages for group, pages in groups.items() if pages}
    access.forget_earlier_visit()
    chosen = st.navigation(pages, expanded=True)
    browser.attach()
    address.follow(chosen.url_path)
    # Imported here, so that the server starts without numba and pandas.
    with warm_up.IMPORTING:
        from .widgets.models import show_switcher

    show_switcher()
    access.show_account()
    chosen.run()


def show_error(error: Exception) -> bool:
    """Stand in for Streamlit's traceback."""
    if isinstance(error, InputError):
        st.error(plain(error))
    else:
        st.error("Something went wrong on this page. Reload it to go on; the server's log says where.")
    return True
