# Nothing here is visible from Python. The interface is cython_api.pxd.
