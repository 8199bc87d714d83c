"""Bytes in and out: opening files, finding their layout, scanning and writing them."""
