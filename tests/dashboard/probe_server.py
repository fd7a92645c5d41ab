"""`graphgonet serve` with pages that try out the shell, and a report of what the process does."""

import sys
from types import SimpleNamespace

import streamlit as st
from graphgonet_dashboard import shell
from graphgonet_dashboard.server import access, warm_up
from graphgonet_dashboard.server.settings import settings
from graphgonet_dashboard.widgets.text import plain

from graphgonet_core.cli.main import main
from graphgonet_core.errors import InputError


def home():
    st.title("Probe")
    st.text(f"owner {access.owner()}")
    st.text(f"models {[folder.name for folder in settings().models]}")
    if upload := st.file_uploader("File"):
        st.text(f"received {upload.size}")
        st.download_button("Download", upload.getvalue(), upload.name)
        st.download_button("Made on a click", upload.getvalue, upload.name)
        st.button("Fail", on_click=int, args=[upload.name])
        if st.button("Refuse"):
            raise InputError(f"{upload.name} is empty.")


def markup():
    for line in st.text_area("Lines").splitlines():
        st.markdown(plain(line))
        st.button(plain(line))
    st.text("end")


def audit(event, arguments):
    if event == "socket.connect":
        print("CONNECT", arguments[1], flush=True)
    elif event == "tempfile.mkstemp" or (
        event == "open" and "tempfile" in sys._getframe(1).f_code.co_filename
    ):
        print("TEMPORARY FILE", flush=True)


if __name__ == "__main__":
    sys.addaudithook(audit)
    warm_up.start = lambda: None  # its pages need no model
    sys.modules["graphgonet_dashboard.views.home"] = SimpleNamespace(page=home)
    sys.modules["graphgonet_dashboard.views.markup"] = SimpleNamespace(page=markup)
    shell.VIEWS.clear()
    shell.VIEWS[""] = [
        shell.View("home", "Home", ":material/home:"),
        shell.View("markup", "Markup", ":material/edit:", in_demo=False),
    ]
    main()
