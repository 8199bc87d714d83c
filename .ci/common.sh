# What the scripts in this folder share. They need Debian on x86-64, root and micromamba, and
# install the rest. Environments go under $cache, and stay there to be looked at after a failure.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${ENSDEP_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ensdep-ci}
mkdir -p "$cache"
cd "$root"

# The torch of the everyday checks. `.ci/versions` tries the oldest and the newest.
torch=torch==2.13.0

unset PYTHONPATH
if [ -d "${ENSDEP_DATA:=../shared/data}" ]; then
    ENSDEP_DATA=$(realpath "$ENSDEP_DATA")
    export ENSDEP_DATA
else
    unset ENSDEP_DATA
fi
# The tests already run on every core.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

# attempt TITLE COMMAND... goes on after a failure, which `finish` then reports. With `||`,
# `set -e` would not hold inside the command.
failures=()
attempt() {
    step "$1"
    set +e
    (
        set -e
        "${@:2}"
    )
    [ $? = 0 ] || failures+=("$1")
    set -e
}

finish() {
    step "done"
    [ ${#failures[@]} = 0 ] || { printf 'FAILED: %s\n' "${failures[@]}" && exit 1; }
}

apt_install() {
    local missing
    missing=$(comm -23 <(printf '%s\n' "$@" | sort) \
        <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort))
    [ -z "$missing" ] || (
        flock 9
        apt-get -qq -o Acquire::Retries=3 update
        DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 \
            -o DPkg::Lock::Timeout=600 install --no-install-recommends $missing >/dev/null
    ) 9>"$cache/apt.lock"
}

# Makes commands from Python packages available, behind those that are on PATH already.
tools() {
    (
        flock 9
        [ -x "$cache/tools/bin/pip" ] || python3 -m venv --clear "$cache/tools"
        "$cache/tools/bin/pip" install -q "$@"
    ) 9>"$cache/tools.lock"
    PATH=$PATH:$cache/tools/bin
}

uv() {
    [ -x "$cache/tools/bin/uv" ] || tools uv
    "$cache/tools/bin/uv" "$@"
}

# new_python FOLDER PLATFORM VERSION [PACKAGE...], with a version such as 3.11 or 3.14t.
new_python() {
    local python=("python=${3%t}")
    [[ $3 != *t ]] || python+=(python-freethreading)
    rm -rf "$1"
    CONDA_OVERRIDE_GLIBC=2.28 CONDA_OVERRIDE_OSX=11.0 flock "$cache/conda.lock" \
        micromamba create -qy --no-pyc -p "$1" --platform "$2" -c conda-forge \
        "${python[@]}" pip "${@:4}" >/dev/null
}

# Builds the sdist in the folder given, and unpacks it there as source/.
unpack_sdist() {
    rm -rf "$1"
    mkdir -p "$1/source"
    copy_checkout "$1/checkout"
    uv build -q --sdist --python python3 -o "$1" "$1/checkout"
    tar xf "$1"/*.tar.gz -C "$1/source" --strip-components 1
}

# Copies the files that git sees, so that nothing from an earlier build comes along.
copy_checkout() {
    rm -rf "$1"
    mkdir -p "$1"
    git -C "$root" ls-files -zco --exclude-standard |
        tar c -C "$root" --null --ignore-failed-read -T - | tar x -C "$1"
}

# Prints the requirements under a key of pyproject.toml, such as `build-system requires`.
requirements() {
    python3 - "$root/pyproject.toml" "$@" <<'END'
import functools, sys, tomllib
with open(sys.argv[1], "rb") as file:
    print(*functools.reduce(dict.get, sys.argv[2:], tomllib.load(file)), sep="\n")
END
}

# Prints the one line among the README's commands that matches every pattern.
readme_command() {
    local lines pattern
    lines=$(sed -n '/^```[a-z]/,/^```$/p' "$root/README.md")
    for pattern; do lines=$(grep -E -- "$pattern" <<<"$lines" || true); done
    if [ "$(grep -c . <<<"$lines")" != 1 ]; then
        echo "README.md must have exactly one command that matches: $*" >&2
        return 1
    fi
    echo "$lines"
}
