"""The sitecustomize of Python under Wine 8, which lacks two services of Windows."""

import _winapi
import sys

sys.modules["_wmi"] = None
vars(_winapi).pop("CopyFile2", None)
