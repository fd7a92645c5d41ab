"""Entry script. Streamlit imports it once to start the server, then runs it for every page view."""

import streamlit as st
from graphgonet_dashboard import shell
from graphgonet_dashboard.server import startup

if __name__ == "__main__":
    shell.show()
elif __name__ == "app":
    app = st.App(__file__, on_script_error=shell.show_error, **startup.prepare())
