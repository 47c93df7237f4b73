#!/bin/sh
# On Debian and Ubuntu, installs what Qt and `python -m venv` need and the system lacks.
# On a Mac with Homebrew, installs the OpenMP library of XGBoost and LightGBM.
set -eu
if [ "$(uname)" = Darwin ] && command -v brew >/dev/null; then
    brew list libomp >/dev/null 2>&1 || brew install libomp
fi
command -v apt-get >/dev/null || exit 0

wanted="libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libgomp1 libxkbcommon0
    libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
    libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libwayland-cursor0 libwayland-egl1 libcups2
    fonts-dejavu-core ${EXTRA_PACKAGES:-}"
"$1" -c 'import ensurepip' 2>/dev/null || wanted="$wanted python3-venv"

missing=
for package in $wanted; do
    # Newer releases add "t64" to some libraries' names.
    dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null |
        grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing system packages with apt-get:$missing"
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
