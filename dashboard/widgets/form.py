"""A form whose choices and files outlast a visit to another page. They are in the visitor's session alone."""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from graphgonet_core.io.sources import Upload, source_name

from .text import plain

T = TypeVar("T")


@dataclass
class _Box:
    """An upload box. A new `key` empties it in the browser, as the new session after a restart does too."""

    key: str = field(default_factory=lambda: f"box-{secrets.token_hex(4)}")
    file: Upload | None = None
    sha256: str = ""
    drawn: bool = False


@dataclass(frozen=True)
class Form:
    """Names a form's widgets, so that a job can keep their values and put them back."""

    name: str

    def key(self, field: str) -> str:
        return f"{self.name}.{field}"

    def field(self, field: str, default: object = None) -> dict[str, Any]:
        """A widget's arguments."""
        if default is not None:
            st.session_state.setdefault(self.key(field), default)
        return {"key": self.key(field), "persist_state": "session"}

    def choices(self) -> dict[str, Any]:
        state = st.session_state.to_dict()
        return {key.removeprefix(self.key("")): state[key] for key in state if key.startswith(self.key(""))}

    def restore(self, choices: dict[str, Any]) -> None:
        st.session_state.update({self.key(field): value for field, value in choices.items()})

    def upload(self, label: str, help: str | None = None) -> Upload | None:
        """A box for one file, and under it the file that the server holds. Another upload replaces that."""
        box, key = self._box(label), f"{self.name} file: {label}"
        box.drawn = True
        with st.container(gap="xsmall"):
            st.file_uploader(label, key=box.key, help=help)
            if box.file:
                redraw_after_restart()
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.markdown(f":material/check: **{plain(source_name(box.file))}**", width="stretch")
                    st.button(
                        "Remove", key=f"remove {key}", on_click=self.remove, args=[label], type="tertiary"
                    )
        return box.file

    def file(self, label: str) -> Upload | None:
        """What a box holds, whether or not it is on the page."""
        return self._box(label).file

    def remove(self, label: str) -> None:
        self._boxes.pop(label, None)

    def begin(self) -> None:
        """Start drawing the part of the page whose `files` count."""
        for box in self._boxes.values():
            box.drawn = False

    def files(self) -> dict[str, dict[str, str]]:
        """The `name` and `sha256` of the file in each box that was drawn since `begin`."""
        return {
            label: {"name": source_name(box.file), "sha256": box.sha256}
            for label, box in self._boxes.items()
            if box.file and box.drawn
        }

    def read(self, what: str, inputs: Iterable[object], read: Callable[[], T]) -> T:
        """Read once for the same inputs."""
        slot, token = f"{self.name} read: {what}", list(inputs)
        if st.session_state.get(slot, (None,))[0] != token:
            self.forget(what)
            with st.spinner(f"Reading the {what}"):
                st.session_state[slot] = token, read()
        return st.session_state[slot][1]

    def forget(self, *what: str) -> None:
        for one in what:
            st.session_state.pop(f"{self.name} read: {one}", None)

    def clear(self) -> None:
        """Forget every choice and file."""
        for key in st.session_state.to_dict():
            if key.startswith((self.key(""), f"{self.name} ")):
                del st.session_state[key]

    def _box(self, label: str) -> _Box:
        """The box, with whatever has just been uploaded to it."""
        boxes = self._boxes
        if isinstance(given := st.session_state.get(boxes.setdefault(label, _Box()).key), UploadedFile):
            file = Upload(given.name, given.getvalue())
            boxes[label] = _Box(file=file, sha256=hashlib.sha256(file.data).hexdigest())
            # Last, since another run may be looking for it. Streamlit would keep its copy until the session ends.
            if context := get_script_run_ctx():
                context.uploaded_file_mgr.remove_file(context.session_id, given.file_id)  # type: ignore[attr-defined]
        return boxes[label]

    @property
    def _boxes(self) -> dict[str, _Box]:
        boxes: dict[str, _Box] = st.session_state.setdefault(f"{self.name} boxes", {})
        return boxes


@st.fragment(run_every="1d")
def redraw_after_restart() -> None:
    """A browser that reconnects to a restarted server asks for its page again only if the page has a timer.

    Without one it would go on showing files that the server has lost, and its next click would do nothing.
    """


def for_the_page(message: object) -> str:
    r"""A message as Markdown, without its pointer to a command's option.

    >>> print(for_the_page("Choose one (--label-column)."))
    Choose one\.
    """
    return plain(re.sub(r" \(--[a-z-]+\)", "", str(message)))
