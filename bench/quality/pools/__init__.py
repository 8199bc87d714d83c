"""Pools of a few parsers from the CoNLL 2018 submissions, to train and score with."""
