"""What every method needs for an honest accuracy: duplicates, folds, intervals and baselines."""
