"""Choosing among saved models or results, and downloading, opening and deleting them."""

import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Upload

from ..jobs import store
from ..jobs.store import Entry, Kind
from ..server import access
from ..server.settings import settings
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


def switcher(kind: Kind, shared: Sequence[Path], label: str) -> Entry:
    """The one that the address names, or else the one last chosen. With more than one, a box to choose in."""
    found = {_address(kind, entry): entry for entry in entries(kind, shared)}
    default, box = next(iter(found)), f"{kind.noun}-switcher"
    asked = next(
        ((name, st.query_params[name]) for name in _parameters(kind) if name in st.query_params), None
    )
    if asked and asked not in found:
        st.warning(
            f"The link is to a {kind.noun} that is gone or private. This is {plain(found[default].name)}."
        )
    address = asked or st.session_state.get(f"{kind.noun}-address")
    address = address if address in found else default
    _remember(kind, address, show=address != default)
    if len(found) > 1:
        labels = _labels(list(found.values()))
        addresses = dict(zip(labels, found, strict=True))
        st.session_state[box] = labels[list(found).index(address)]
        st.selectbox(
            label, labels, key=box, on_change=lambda: _remember(kind, addresses[st.session_state[box]])
        )
    return found[address]


def choose_own(kind: Kind, folder: Path) -> None:
    """Switch to one of the visitor's own, from the next run on."""
    _remember(kind, (_parameters(kind)[1], store.key_of(folder)))


def manage(kind: Kind) -> None:
    """The visitor's own, each to download or delete, and a way to add someone's download."""
    from graphgonet_core.io.archives import pack

    mine = own(kind)
    for entry, label in zip(mine, _labels(mine), strict=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(label.removesuffix(' (yours)'))}**", width="stretch")
            name, key = f"{entry.folder.name}.zip", entry.folder.name
            st.download_button(
                "Download", partial(pack, entry.folder), name, key=f"zip-{key}", on_click="ignore"
            )
            with st.popover("Delete"):
                st.write("It cannot be brought back.")
                st.button("Delete for good", key=f"delete-{key}", on_click=_delete, args=[kind, entry])
    st.caption(_whereabouts(kind, mine))
    uploads = st.session_state.setdefault(f"{kind.noun}-zips", 0)  # a new key empties the box
    if file := st.file_uploader(
        f"Add a downloaded {kind.noun}", type="zip", key=f"{kind.noun}-zip-{uploads}"
    ):
        try:
            choose_own(kind, store.add(kind, home(), as_upload(file)))
        except InputError as error:
            st.error(plain(error))
        else:
            st.session_state[f"{kind.noun}-zips"] += 1
            st.rerun()


def as_upload(file: UploadedFile) -> Upload:
    return Upload(file.name, file.getvalue())


@st.cache_resource(show_spinner="Opening")
def _load_shared(folder: Path, _kind: Kind) -> Any:
    return _kind.load(folder)


@st.cache_resource(show_spinner="Opening", max_entries=PRIVATE_IN_MEMORY)
def _load_private(folder: Path, _kind: Kind) -> Any:
    return _kind.load(folder)


def _parameters(kind: Kind) -> tuple[str, str]:
    return kind.noun, f"own_{kind.noun}"


def _address(kind: Kind, entry: Entry) -> tuple[str, str]:
    return _parameters(kind)[entry.private], entry.key


def _remember(kind: Kind, address: tuple[str, str] | None, *, show: bool = True) -> None:
    """The session carries the choice across pages, and the address across reloads."""
    st.session_state[f"{kind.noun}-address"] = address
    for name in _parameters(kind):
        if not (show and address and name == address[0]):
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != address[1]:
            st.query_params[name] = address[1]


def _labels(found: Sequence[Entry]) -> list[str]:
    """Names, numbered where they repeat."""
    labels: list[str] = []
    for entry in found:
        mark = " (yours)" * entry.private
        names = (f"{entry.name}{f' {n}' * (n > 1)}{mark}" for n in range(1, len(found) + 1))
        labels.append(next(name for name in names if name not in labels))
    return labels


def _delete(kind: Kind, entry: Entry) -> None:
    if entry.folder.exists():
        store.delete(entry.folder)
    _load_private.clear(entry.folder, kind)
    if st.session_state.get(f"{kind.noun}-address") == _address(kind, entry):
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
