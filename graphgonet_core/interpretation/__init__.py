"""What a whole model relies on, and how well it does."""
