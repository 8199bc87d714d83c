# Nothing here is visible from Python. The interface is _kbest_projective.pxd.
