"""Choosing among saved models or results, and downloading, opening and deleting them."""

import secrets
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Upload

from ..jobs import store
from ..jobs.store import Entry, Kind
from ..server import access
from ..server.settings import settings
from . import address
from .text import plain

PRIVATE_IN_MEMORY = 8


def home() -> Path:
    """This visitor's folder. It exists only once they have something to keep."""
    return store.data_folder() / access.owner()


def own(kind: Kind) -> list[Entry]:
    return [] if settings().demo else store.own_entries(kind, home())


def entries(kind: Kind, shared: Sequence[Path]) -> list[Entry]:
    """All that this visitor may open."""
    return [*store.shared_entries(kind, shared), *own(kind)]


def load(kind: Kind, entry: Entry) -> Any:
    return (_load_private if entry.private else _load_shared)(entry.folder, kind)


def switcher(
    kind: Kind, shared: Sequence[Path], label: str, *, resets: Sequence[str] = (), caption: str = ""
) -> Entry:
    """The one that the address names, or else the one last chosen. With more than one, a box to choose in.

    A change clears the address's parameters `resets`. `caption` goes under the box.
    """
    found = {_place(kind, entry): entry for entry in entries(kind, shared)}
    default, box = next(iter(found)), f"{kind.noun}-switcher"
    asked = next(
        ((name, st.query_params[name]) for name in _parameters(kind) if name in st.query_params), None
    )
    if asked and asked not in found:
        st.warning(
            f"The link is to a {kind.noun} that is gone or private. This is {plain(found[default].name)}."
        )
    place = asked or (None if address.is_exact() else st.session_state.get(f"{kind.noun}-address"))
    place = place if place in found else default
    _remember(kind, None if place == default else place)
    if len(found) > 1:
        labels = _labels(list(found.values()))
        places = dict(zip(labels, [None, *list(found)[1:]], strict=True))
        st.session_state[box] = labels[list(found).index(place)]
        st.selectbox(
            label, labels, key=box, on_change=lambda: _remember(kind, places[st.session_state[box]], resets)
        )
        if caption:
            st.caption(caption)
    return found[place]


def choose_own(kind: Kind, folder: Path, resets: Sequence[str] = ()) -> None:
    """Switch to one of the visitor's own, from the next run on."""
    _remember(kind, (_parameters(kind)[1], store.key_of(folder)), resets)


def manage(kind: Kind, resets: Sequence[str] = ()) -> None:
    """The visitor's own, each to download or delete, and a way to add someone's download."""
    from graphgonet_core.io.archives import pack

    mine = own(kind)
    for entry, label in zip(mine, _labels(mine), strict=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(label.removesuffix(' (yours)'))}**", width="stretch")
            name, key = f"{entry.folder.name}.zip", entry.folder.name
            st.download_button(
                "Download the zip", partial(pack, entry.folder), name, key=f"zip-{key}", on_click="ignore"
            )
            with st.popover("Delete"):
                st.write("It cannot be brought back.")
                st.button("Delete for good", key=f"delete-{key}", on_click=_delete, args=[kind, entry])
    st.caption(_whereabouts(kind, mine))
    box = st.session_state.setdefault(f"{kind.noun}-zip", secrets.token_hex(4))  # a new key empties the box
    if file := st.file_uploader(f"Add a downloaded {kind.noun}", type="zip", key=f"zip-box-{box}"):
        try:
            choose_own(kind, store.add(kind, home(), Upload(file.name, file.getvalue())), resets)
        except InputError as error:
            st.error(plain(error))
        else:
            del st.session_state[f"{kind.noun}-zip"]
            st.rerun()


@st.cache_resource(show_spinner="Opening")
def _load_shared(folder: Path, _kind: Kind) -> Any:
    return _kind.load(folder)


@st.cache_resource(show_spinner="Opening", max_entries=PRIVATE_IN_MEMORY)
def _load_private(folder: Path, _kind: Kind) -> Any:
    return _kind.load(folder)


def _parameters(kind: Kind) -> tuple[str, str]:
    return kind.noun, f"own_{kind.noun}"


def _place(kind: Kind, entry: Entry) -> tuple[str, str]:
    """The parameter and the value that name it in an address."""
    return _parameters(kind)[entry.private], entry.key


def _remember(kind: Kind, place: tuple[str, str] | None, resets: Sequence[str] = ()) -> None:
    """The session carries the choice across pages, and the address across reloads. None is the default one."""
    st.session_state[f"{kind.noun}-address"] = place
    address.update(**dict.fromkeys([*_parameters(kind), *resets]) | dict([place] if place else []))


def _labels(found: Sequence[Entry]) -> list[str]:
    """Names, numbered where they repeat."""
    labels: list[str] = []
    for entry in found:
        mark = " (yours)" if entry.private else ""
        names = [f"{entry.name}{mark}", *(f"{entry.name} {n}{mark}" for n in range(2, len(found) + 1))]
        labels.append(next(name for name in names if name not in labels))
    return labels


def _delete(kind: Kind, entry: Entry) -> None:
    if entry.folder.exists():
        store.delete(entry.folder)
    _load_private.clear(entry.folder, kind)
    if st.session_state.get(f"{kind.noun}-address") == _place(kind, entry):
        _remember(kind, None)


def _whereabouts(kind: Kind, mine: Sequence[Entry]) -> str:
    if settings().sign_in:
        return f"Only you see your {kind.noun}s. They stay on this server until you delete them."
    folder = (
        f"{shlex.quote(str(store.data_folder()))}/*/{kind.noun}s/{mine[-1].folder.name if mine else 'NAME'}"
    )
    return (
        f"Only this browser sees the {kind.noun}s made in it. To show one to every browser, start the server "
        f"with its folder: `graphgonet serve {kind.option} {folder}`"
    )
