"""Why one sample got its call."""
