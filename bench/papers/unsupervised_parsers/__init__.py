"""The six unsupervised parsers of Shayegh et al. (2025), small enough to train on one core."""
