"""Streamlit's settings. They are a package so that a wheel holds them."""
