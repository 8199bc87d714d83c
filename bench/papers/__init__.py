"""The tables of the papers that ensdep implements, and the parsers that they need."""
