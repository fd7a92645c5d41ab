"""Long work in processes of its own, and the store of its results."""
