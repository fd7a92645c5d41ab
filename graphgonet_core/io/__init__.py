"""Bytes, tables and saved folders, in and out. Nothing here knows about genes."""
