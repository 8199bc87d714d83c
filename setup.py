"""Compile each ``.pyx`` under ``src/ensdep`` into the extension of the same name."""

import gc
import multiprocessing
import os
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("src/ensdep")
CORE = "ensdep._decoders._core"  # the extension that holds the kernels of _simd/

# ENSDEP_CHECKED=1 turns on Cython's bounds checks, for debugging and sanitizer runs.
CHECKED = os.environ.get("ENSDEP_CHECKED") == "1"

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "show_performance_hints": not CHECKED,
    # Built-in functions with text signatures, in place of a function type in every extension.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "auto_pickle": False,
    "optimize.unpack_method_calls": False,
}

MACROS = [
    # Built against NumPy 2, and loadable by every NumPy that pyproject.toml allows.
    ("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION"),
    ("NPY_TARGET_VERSION", "NPY_1_23_API_VERSION"),
    # No hot loop handles Python objects, so these inlined shortcuts only lengthen the build.
    ("CYTHON_USE_PYLONG_INTERNALS", "0"),
    ("CYTHON_USE_PYLIST_INTERNALS", "0"),
    ("CYTHON_USE_UNICODE_INTERNALS", "0"),
    ("CYTHON_USE_DICT_VERSIONS", "0"),
    ("CYTHON_FAST_THREAD_STATE", "0"),
]
if CHECKED:
    MACROS.append(("ENSDEP_CHECKED", "1"))


def flags(source: Path) -> list[str]:
    """The compiler's options for one file.

    No -march: each vector file names its own target. No fast-math and no fused multiply-add:
    they break -inf, and would let two machines round the same sum differently.
    """
    if sys.platform == "win32":
        return ["/O2", "/fp:precise", "/std:c11"]
    has_vectors = platform.machine().lower() in ("x86_64", "amd64", "aarch64", "arm64")
    if CHECKED:
        level = ["-O1"]
    elif source.name in ("_dpst.pyx", "cython_api.pyx"):  # they only pass calls on
        level = ["-O1", "-g0"]
    elif source.suffix == ".pyx":
        level = ["-O2", "-g0", "-ftree-vectorize", "-fno-inline-functions"]
    elif source.name == "isa_scalar.c" and has_vectors:  # there it serves only as a reference
        level = ["-O1", "-g0"]
    else:
        level = ["-O3", "-g0", "-fno-wrapv"]
    return ["-ffp-contract=off", *level]


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to("src").with_suffix("").parts)
    patterns = ["_simd/**/*.[ch]"] if name == CORE else ["_simd/kernels.h", "_simd/chart.h"]
    if source.parent.name == "grammars":
        patterns.append("_simd/grammars/*.h")
    return Extension(
        name,
        [source.as_posix()],
        depends=sorted(path.as_posix() for pattern in patterns for path in PACKAGE.glob(pattern)),
        include_dirs=[numpy.get_include(), PACKAGE.as_posix(), source.parent.as_posix()],
        define_macros=MACROS,
        extra_compile_args=flags(source),
    )


class BuildExtensions(build_ext):
    """Runs Cython only when there is something to build, and uses every core at each stage."""

    def build_extensions(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        self.translate()
        if sys.platform == "win32":
            self.compiler.initialize()  # threads would race to do it
        (core,) = (module for module in self.extensions if module.name == CORE)
        with ThreadPoolExecutor(self.parallel) as pool:
            sources = sorted(PACKAGE.glob("_simd/**/*.c"))
            core.extra_objects = list(
                pool.map(self.compile_kernels, sources, [core] * len(sources))
            )
        super().build_extensions()

    def translate(self) -> None:
        from Cython.Build import cythonize

        gc.disable()  # Cython keeps nearly all that it allocates
        translated = cythonize(
            self.extensions,
            build_dir="build/cython-checked" if CHECKED else "build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel if multiprocessing.get_start_method() == "fork" else 0,
        )
        gc.enable()
        sources = {module.name: module.sources for module in translated}
        for module in self.extensions:
            module.sources = sources[module.name]

    def compile_kernels(self, source: Path, core: Extension) -> str:
        (target,) = self.compiler.object_filenames([source.as_posix()], output_dir=self.build_temp)
        changed = max(map(os.path.getmtime, core.depends))
        if self.force or not os.path.exists(target) or os.path.getmtime(target) < changed:
            self.compiler.compile(
                [source.as_posix()], self.build_temp, MACROS, extra_postargs=flags(source)
            )
        return target


setup(
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=[extension(source) for source in sorted(PACKAGE.rglob("*.pyx"))],
)
