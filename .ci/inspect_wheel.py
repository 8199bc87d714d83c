"""Check that a wheel has every extension, built for its platform and needing only the system."""

import re
import sys
import zipfile
from pathlib import Path

import lief

SOURCE = Path(__file__).parents[1] / "src"
SYSTEM = re.compile(
    r"lib(c|m|pthread)\.so\.\d|ld-linux.*"
    r"|python3\d+t?\.dll|KERNEL32\.dll|api-ms-win-crt-.*"
    r"|/usr/lib/libSystem\.B\.dylib"
)


def inspect(module: str, binary: lief.Binary, platform: str) -> None:
    machine = "ARM64" if platform.endswith(("arm64", "aarch64")) else "X86_64"
    assert binary.abstract.header.architecture.name == machine, module
    exported = {function.name.lstrip("_") for function in binary.exported_functions}
    assert f"PyInit_{module.rpartition('/')[2]}" in exported, module
    libraries = binary.abstract.libraries
    if platform.startswith("macosx"):
        assert binary.has_code_signature, f"Apple silicon would not load {module}"
        assert binary.build_version.minos[:2] == list(map(int, platform.split("_")[1:3])), module
        libraries = [each.name for each in binary.libraries if each.command.name != "ID_DYLIB"]
    assert all(map(SYSTEM.fullmatch, libraries)), (module, libraries)


def main(path: Path) -> None:
    platform = path.stem.rpartition("-")[2]
    if "linux" in platform:
        assert int(re.findall(r"manylinux_2_(\d+)", platform)[0]) <= 28, "needs too new a glibc"
    expected = {
        each.relative_to(SOURCE).with_suffix("").as_posix() for each in SOURCE.rglob("*.pyx")
    }
    with zipfile.ZipFile(path) as wheel:
        found = {n.partition(".")[0]: n for n in wheel.namelist() if n.endswith((".so", ".pyd"))}
        assert set(found) == expected, set(found) ^ expected
        for module, name in found.items():
            inspect(module, lief.parse(wheel.read(name)), platform)
    print(f"{path.name}: {len(found)} extensions, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    lief.logging.disable()  # it remarks on every section without contents
    main(Path(sys.argv[1]))
