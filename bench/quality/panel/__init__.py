"""The CoNLL 2018 panel: nine systems' submissions on 22 treebanks."""
