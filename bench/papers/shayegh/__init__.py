"""Shayegh et al. (2025), recomputed from their parsers' outputs."""
