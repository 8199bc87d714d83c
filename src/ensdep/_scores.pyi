# Nothing here is visible from Python. The interface is _scores.pxd.
