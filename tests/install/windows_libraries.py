"""Reads a Windows bundle's imports. A run would show no gap, as Wine has its own Visual C++."""

import re
import subprocess

# What every Windows 10 has.
WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|comctl32|comdlg32|crypt32|d2d1|d3d9"
    r"|d3d11|d3d12|dbghelp|dwmapi|dwrite|dxgi|gdi32|icuuc|imm32|iphlpapi|kernel32|mpr|mscms|msvcrt"
    r"|netapi32|ntdll|ole32|oleaut32|propsys|psapi|rpcrt4|secur32|setupapi|shell32|shlwapi|user32"
    r"|userenv|uxtheme|version|winmm|ws2_32|wtsapi32|cabinet|combase|msi|pdh|powrprof"
    r"|uiautomationcore)\.dll|winspool\.drv"
)
# The test prefix has stand-ins for some of those.
STAND_INS = re.compile(r"(icuuc\d*|icudt\d*|ucrtbase)\.dll")


def check(folder):
    programs = [path for path in folder.rglob("*") if path.suffix in (".dll", ".pyd", ".exe")]
    names = {path.name.lower() for path in programs}
    assert not [name for name in names if WINDOWS.fullmatch(name) or STAND_INS.fullmatch(name)]
    assert not [path for path in programs if b"Wine " in path.read_bytes()[:128]]
    for name in ("msvcp140.dll", "vcruntime140.dll", "vcruntime140_1.dll", "vcomp140.dll"):
        assert (folder / "_internal" / name).exists(), name

    missing = {}
    for path in programs:
        headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", path])
        for name in re.findall(rb"DLL Name: (\S+)", headers):
            if (name := name.decode().lower()) not in names and not WINDOWS.fullmatch(name):
                missing[name] = path.name
    missing.pop("tbb12.dll", None)  # numba uses it only where it is installed
    assert not missing, missing
