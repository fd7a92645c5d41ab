"""The demo, for a host that runs `streamlit run` from the top of the repository, as Community Cloud does."""

import streamlit as st
from graphgonet_dashboard import shell
from graphgonet_dashboard.server import startup
from graphgonet_dashboard.server.settings import Settings

Settings(demo=True).export()
if __name__ == "__main__":
    shell.show()
else:
    app = st.App(__file__, on_script_error=shell.show_error, **startup.prepare())
