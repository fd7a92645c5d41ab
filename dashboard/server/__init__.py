"""The server around the pages: its settings, request checks and sign-in."""
