from Cython.Build import cythonize
from setuptools import Extension, setup

import ensdep

setup(
    ext_modules=[
        *cythonize("by_cython.pyx"),
        Extension("by_header", ["by_header.c"], include_dirs=[ensdep.get_include()]),
        Extension("by_header_cpp", ["by_header_cpp.cpp"], include_dirs=[ensdep.get_include()]),
    ]
)
