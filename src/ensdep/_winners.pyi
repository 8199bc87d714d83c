# Nothing here is visible from Python. The interface is _winners.pxd.
