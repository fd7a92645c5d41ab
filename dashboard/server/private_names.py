"""What the server needs of Streamlit and Starlette beyond what they promise to keep.

Patients' privacy rests on these names, and assigning to one that has gone would not fail. So each is checked.
"""

import sys
from dataclasses import fields

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext

from graphgonet_core.errors import InputError

from . import downloads


def check_and_set() -> None:
    """Keep uploads off the disk and downloads with their visitors, or refuse to start."""
    memory_media_file_storage._calculate_file_id = downloads.file_id
    storage = memory_media_file_storage.MemoryMediaFileStorage("/media")
    stored_as = storage.load_and_get_id(b"a", "text/plain", MediaFileKind.DOWNLOADABLE, "a.txt")
    context = {field.name for field in fields(ScriptRunContext)}
    found = {
        "_calculate_file_id": stored_as == downloads.file_id(b"a", "text/plain", "a.txt"),
        "MultiPartParser.spool_max_size": hasattr(MultiPartParser, "spool_max_size"),
        "ForwardMsg.auth_redirect": "auth_redirect" in ForwardMsg.DESCRIPTOR.fields_by_name,
        "AUTH_LOGOUT_ENDPOINT": getattr(st.user_info, "AUTH_LOGOUT_ENDPOINT", None) == "/auth/logout",
        "ScriptRunContext.uploaded_file_mgr": "uploaded_file_mgr" in context,
        "ScriptRunContext.is_history_navigation": "is_history_navigation" in context,
        "MemoryUploadedFileManager.remove_file": hasattr(MemoryUploadedFileManager, "remove_file"),
    }
    if missing := [name for name, works in found.items() if not works]:
        raise InputError(
            f"This Streamlit ({st.__version__}) or Starlette lacks {', '.join(missing)}, without which "
            "visitors' files are not safe. In the clone, run: pip install --constraint constraints.txt ."
        )
    # Starlette would otherwise hold any upload over 1 MB in a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
