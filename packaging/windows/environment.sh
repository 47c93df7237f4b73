#!/bin/sh
# Makes a Windows Python with the project installed, and a Wine prefix to run it in.
#
#   sh packaging/windows/environment.sh FOLDER EXTRAS      such as: .venv-windows dev
#
# FOLDER/python is as it would be on Windows, and may be bundled. All that makes up for a gap in
# Wine is in FOLDER/prefix. Run programs with wine.sh.
set -eu
[ $# = 2 ] || { echo "Usage: $0 FOLDER EXTRAS" >&2; exit 2; }
command -v micromamba >/dev/null || {
    echo "micromamba is not on the PATH. It fetches Windows' Python from conda-forge." >&2
    exit 1
}
here=$(cd "$(dirname "$0")" && pwd)
project=$(cd "$here/../.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
extras=$2
host_python=${PYTHON:-python3}
version=3.12
icu=78

EXTRA_PACKAGES="wine wine64 binutils-mingw-w64-x86-64 fontconfig xauth xvfb ${EXTRA_PACKAGES:-}" \
    sh "$project/scripts/system-packages.sh" "$host_python"

conda_forge() {
    micromamba create --yes --quiet \
        --override-channels --channel conda-forge --platform win-64 --prefix "$@"
}

in_wine() {
    sh "$here/wine.sh" "$folder" "$@"
}

make_python() {
    rm -rf "$folder/python"
    conda_forge "$folder/python" "python=$version" ucrt vc14_runtime
    # pip lands in "lib", beside "Lib": one folder to Windows, two here.
    rm -rf "${folder:?}/python/lib" "${folder:?}/python/bin"
    "$host_python" -m venv "$folder/tools"
    "$folder/tools/bin/pip" install --quiet uv
    packages=$folder/python/Lib/site-packages
    # numpy 2.5 brings OpenBLAS 0.3.34, which crashes on AMD's Zen 4 where OPENBLAS_CORETYPE is set.
    "$folder/tools/bin/uv" pip install --quiet --python "$folder/tools" --target "$packages" \
        --python-version "$version" --python-platform x86_64-pc-windows-msvc \
        pip 'numpy<2.5' --editable "$project[$extras]"
    # uv wrote this machine's launchers, and the project's path as this machine spells it.
    find "$packages/bin" -name '*.exe' -exec mv {} "$folder/python/Scripts" \;
    rm -rf "${packages:?}/bin"
    printf 'Z:%s\n' "$project" >"$(ls "$packages"/*xai_desktop.pth)"
}

# Links a DLL that only forwards: NAME.dll, from lines of "name = other_dll.name".
forward() {
    { echo "LIBRARY $1.dll"; echo EXPORTS; cat; } >"$folder/$1.def"
    x86_64-w64-mingw32-ld --shared --entry 0 -o "$system/$1.dll" "$folder/$1.def"
    rm "$folder/$1.def"
}

make_prefix() {
    system=$folder/prefix/drive_c/windows/system32
    rm -rf "$folder/prefix"
    # No .NET and no browser: Wine would offer to download them.
    WINEDLLOVERRIDES="mscoree,mshtml=d" in_wine wineboot --init
    in_wine winecfg -v win10
    # Wine links the user's folders to the real ones, where a test must not write.
    find "$folder/prefix/drive_c/users" -type l -exec sh -c 'rm "$1" && mkdir "$1"' - {} \;
    # Windows has fonts for every script in this folder, and Wine leaves it empty.
    for kind in sans-serif monospace :lang=ar :lang=zh-cn :lang=hi; do
        ln -sf "$(fc-match -f '%{file}' "$kind")" "$system/../Fonts/${kind#*=}.ttf"
    done

    # Qt imports Windows' own ICU, whose names have no version at their end.
    conda_forge "$folder/icu" "icu=$icu"
    cp "$folder/icu/Library/bin/icuuc$icu.dll" "$folder/icu/Library/bin/icudt$icu.dll" "$system"
    x86_64-w64-mingw32-objdump -p "$system/icuuc$icu.dll" |
        sed -n "s/.*\] .*\b\(u[A-Za-z0-9_]*\|UCNV_[A-Z_]*\)_$icu\$/\1 = icuuc$icu.\1_$icu/p" |
        forward icuuc
    rm -rf "$folder/icu"
    # Rust's standard library draws its random numbers here.
    echo "ProcessPrng = advapi32.SystemFunction036" | forward bcryptprimitives
    # Qt's Windows plugin imports a name that Wine's mscms lacks. Here every call answers 0, for
    # "no colour profile".
    for name in OpenColorProfileW CloseColorProfile GetColorProfileFromHandle WcsCreateIccProfile; do
        echo "$name = kernel32.IsDebuggerPresent"
    done | forward mscms
    WINEPREFIX=$folder/prefix wineserver --wait
}

make_python
make_prefix
