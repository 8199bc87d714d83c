"""The hardware and software that a timing was taken on."""

from __future__ import annotations

import platform
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from ... import __version__, simd


def cpu_name() -> str:
    """The processor's model name, or failing that its architecture."""
    name = ""
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "win32":
            import winreg

            path = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
                name = winreg.QueryValueEx(key, "ProcessorNameString")[0]
        elif sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            name = subprocess.check_output(command, text=True, timeout=5)
        else:
            info = Path("/proc/cpuinfo").read_text(errors="replace")
            match = re.search(r"^model name\s*:(.*)", info, re.MULTILINE)
            name = match[1] if match else ""
    return " ".join(name.split()) or platform.processor() or platform.machine() or "unknown CPU"


def describe_machine() -> dict[str, str]:
    return {
        "cpu": cpu_name(),
        "simd": simd(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "numpy": np.__version__,
        "ensdep": __version__,
    }
