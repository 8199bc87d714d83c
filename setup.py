"""Compile each ``.pyx`` under ``src/ensdep`` into the extension of the same name."""

import gc
import multiprocessing
import os
import shlex
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("src/ensdep")
LIBRARY = Path("src/libensdep")
# This extension holds the kernels and the choice among them. The library's other files keep no
# state, so each extension that uses the decoders links its own copy and calls them directly.
CORE = "ensdep._decoders._core"
KERNELS = [*sorted(LIBRARY.glob("kernels/isa/*.c"), key=os.path.getsize), LIBRARY / "dispatch.c"]
DRIVERS = sorted(set(LIBRARY.glob("*.c")) - set(KERNELS))
HEADERS = [path for path in sorted(LIBRARY.rglob("*.h")) if "onnx" not in path.parts]

# ENSDEP_CHECKED=1 turns on Cython's bounds checks, for debugging and sanitizer runs.
CHECKED = os.environ.get("ENSDEP_CHECKED") == "1"

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "freethreading_compatible": True,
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


def flags(source: Path, compiler_type: str) -> list[str]:
    """The compiler's options for one file. CFLAGS come last, so they win.

    No -march: each vector file names its own target. No fast-math and no fused multiply-add:
    they break -inf, and would let two machines round the same sum differently.
    """
    if compiler_type == "msvc":
        return ["/O2", "/fp:precise", "/std:c11"]
    has_vectors = sysconfig.get_platform().endswith(("x86_64", "amd64", "aarch64", "arm64"))
    if CHECKED:
        level = ["-O1"]
    elif source.name in ("_dpst.pyx", "cython_api.pyx"):  # they only pass calls on
        level = ["-O1", "-g0"]
    elif source.suffix == ".pyx":
        level = ["-O2", "-g0", "-ftree-vectorize", "-fno-inline-functions"]
    elif source.name == "scalar.c" and has_vectors:  # there it serves only as a reference
        level = ["-O1", "-g0"]
    else:
        level = ["-O3", "-g0", "-fno-wrapv"]
    if source.suffix == ".c":
        level.append("-fvisibility=hidden")
    return ["-ffp-contract=off", *level, *shlex.split(os.environ.get("CFLAGS", ""))]


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.relative_to("src").with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[numpy.get_include(), *map(Path.as_posix, (PACKAGE, source.parent, LIBRARY))],
        define_macros=MACROS,
    )


class BuildExtensions(build_ext):
    """Runs Cython only when there is something to build, and uses every core at each stage."""

    def build_extensions(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        sources = {module.name: Path(module.sources[0]) for module in self.extensions}
        self.translate()
        if self.compiler.compiler_type == "msvc":
            self.compiler.initialize()  # threads would race to do it
        with ThreadPoolExecutor(self.parallel) as pool:
            kernels, drivers = map(list, [pool.map(self.compile, c) for c in (KERNELS, DRIVERS)])
        for module in self.extensions:
            source = sources[module.name]
            module.extra_compile_args = flags(source, self.compiler.compiler_type)
            if module.name == CORE:
                module.extra_objects = kernels + drivers
            elif "_core cimport" in source.read_text("utf-8"):
                module.extra_objects = drivers
            if module.extra_objects:
                module.depends = [*module.extra_objects, *map(Path.as_posix, HEADERS)]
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

    def compile(self, source: Path) -> str:
        (target,) = self.compiler.object_filenames([source.as_posix()], output_dir=self.build_temp)
        changed = max(map(os.path.getmtime, [source, *HEADERS]))
        if self.force or not os.path.exists(target) or os.path.getmtime(target) < changed:
            options = flags(source, self.compiler.compiler_type)
            self.compiler.compile([source.as_posix()], self.build_temp, extra_postargs=options)
        return target


setup(
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=[extension(source) for source in sorted(PACKAGE.rglob("*.pyx"))],
)
