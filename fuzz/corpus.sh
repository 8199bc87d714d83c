#!/bin/sh
# Fuzz the readers and the aligner for SECONDS (default 600), with coverage from the compiled
# code and AddressSanitizer. Needs Linux, clang and `pip install atheris`. Run from the
# repository root. A failing input is saved as build/fuzz/crash-*; once it is mended, move it to
# tests/corpus/findings/.
set -eu
work=$PWD/build/fuzz
mkdir -p "$work/inputs"
flags="-O1 -g -fsanitize=address,fuzzer-no-link"
CC=clang CFLAGS=$flags LDSHARED="clang -shared" ENSDEP_CHECKED=1 \
    python setup.py -q build --build-base "$work" --build-lib "$work/lib"
runtime=$(python -c "import atheris; print(atheris.path())")/asan_with_fuzzer.so
# With Python's own allocator, the sanitizer would not see where a small buffer ends.
LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0:malloc_context_size=2:quarantine_size_mb=16 \
    PYTHONMALLOC=malloc \
    PYTHONPATH=$work/lib${PYTHONPATH:+:$PYTHONPATH} \
    python fuzz/fuzz_corpus.py "$work/inputs" -artifact_prefix="$work/" \
    -max_total_time="${1:-600}" -max_len=1024 -timeout=20 -print_final_stats=1
