"""The human genes, and the identifiers, transcripts and probe sets that name them."""
