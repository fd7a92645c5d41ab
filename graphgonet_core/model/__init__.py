"""What training learns, and how it turns a profile into a call."""
