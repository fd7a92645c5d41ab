"""A page's address holds its view, so that Back, a reload and a link all restore it.

A control takes its value from the address and writes its changes there:

    label = st.selectbox("Class", labels, **address.one_of("class", labels))

Streamlit's own `bind="query-params"` loses a page's parameters on the way back to it. Only values that the page
itself offers may go into an address: never typed text, and nothing of a patient's.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .text import plain

_ON_EVERY_PAGE = ("model", "own_model")
_PAGE, _VIEWS, _SHOWN = "current-page", "last-views", "shown-parameters"


def follow(page: str) -> None:
    """Start a run of `page`. Coming from the sidebar, the visitor finds it as they left it."""
    views = st.session_state.setdefault(_VIEWS, {})
    arrived = st.session_state.get(_PAGE) != page
    st.session_state[_PAGE] = page
    if arrived and not _view() and not is_exact() and views.get(page):
        st.query_params.update(views[page])
    views[page] = _view()


def is_exact() -> bool:
    """Whether Back, Forward or a `link` led here. What the address leaves out is then at its default."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def one_of(
    name: str,
    options: Iterable[Any],
    *,
    default: Any = None,
    title: Callable[[Any], str] = str,
    resets: Sequence[str] = (),
) -> dict[str, Any]:
    """The `key` and `on_change` that tie a box, slider, toggle or row of tabs to the parameter `name`.

    Args:
        options: the values that the control can have. Do not give the control a default of its own.
        default: the value when the address has none; the first option unless given.
        title: an option as the visitor reads it. A link may spell it that way too, in any letter case.
        resets: parameters that go back to their defaults when this one changes.
    """
    options = list(options)
    default = options[0] if default is None else default
    found = _chosen(name, options, title, f"This is {title(default)}.")
    return _tie(name, found[-1] if found else default, resets)


def some_of(
    name: str, options: Iterable[Any], *, title: Callable[[Any], str] = str, resets: Sequence[str] = ()
) -> dict[str, Any]:
    """As `one_of`, for a multiselect that starts empty."""
    return _tie(name, _chosen(name, list(options), title, "It is left out."), resets)


def read(name: str) -> str | None:
    """A parameter that no control is tied to. It is whatever a link said, so check it."""
    return st.query_params.get(name)


def update(**values: Any) -> None:
    """Change these parameters, as one step of the browser's history. None or an empty list removes one."""
    if (changed := _changed(values)) != _parameters():
        st.query_params.from_dict(changed)
    st.session_state.setdefault(_VIEWS, {})[st.session_state.get(_PAGE)] = _view()


def link(page: str, **values: Any) -> str:
    """The `href` of a view of `page`, for the same model. A `tables.Link` follows it without a reload."""
    return f"{page}?{urlencode(_with_model(values), doseq=True)}"


def link_here(**values: Any) -> str:
    """The `href` of this view after an `update`."""
    return f"?{urlencode(_changed(values), doseq=True)}"


def go_to(page: str, **values: Any) -> NoReturn:
    """Leave this page for a view of another."""
    # Streamlit knows a page by its path alone.
    st.switch_page(st.Page(lambda: None, title=page, url_path=page), query_params=_with_model(values))


def _parameters() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _changed(values: dict[str, Any]) -> dict[str, list[str]]:
    parameters = _parameters()
    for name, value in values.items():
        items = value if isinstance(value, list) else [value]
        parameters[name] = [str(item) for item in items if item is not None]
    return {name: texts for name, texts in parameters.items() if texts}


def _view() -> dict[str, list[str]]:
    return {name: texts for name, texts in _parameters().items() if name not in _ON_EVERY_PAGE}


def _with_model(values: dict[str, Any]) -> dict[str, Any]:
    model = {name: st.query_params[name] for name in _ON_EVERY_PAGE if name in st.query_params}
    return {name: value for name, value in values.items() if value is not None} | model


def _chosen(name: str, options: list[Any], title: Callable[[Any], str], instead: str) -> list[Any]:
    """The options that the address names."""
    spellings = {title(option).casefold(): option for option in options}
    spellings |= {str(option).casefold(): option for option in options}
    spellings |= {str(option): option for option in options}
    shown = st.session_state.setdefault(_SHOWN, set())
    found, lost = [], []
    for text in st.query_params.get_all(name):
        if (spelling := text if text in spellings else text.casefold()) in spellings:
            found.append(spellings[spelling])
            shown.add((name, text))
        else:
            lost.append(text)
    if any((name, text) not in shown for text in lost):
        st.warning(plain(f"The link's “{name}” is not among the choices here. {instead}"))
    elif lost:  # the visitor had it on screen, and has since chosen a model or cohort without it
        update(**{name: found})
    return list(dict.fromkeys(found))


def _tie(name: str, value: Any, resets: Sequence[str]) -> dict[str, Any]:
    key = f"address-{name}"
    # In every run: a control whose script is still loading misses the value, and would start on its first option.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: update(**{name: st.session_state[key]}, **dict.fromkeys(resets))}
