"""Charts beyond the first order: siblings, valence, and both. Their rules are in libensdep."""
