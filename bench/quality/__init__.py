"""How good the combined parses are, and the training of the built-in model."""
