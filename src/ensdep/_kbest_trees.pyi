# Nothing here is visible from Python. The interface is _kbest_trees.pxd.
