#!/bin/sh
# Runs a Windows program in a folder that environment.sh made.
#
#   sh packaging/windows/wine.sh FOLDER python -m xai_desktop --help
#
# "python" is the folder's own. For a window, put `xvfb-run -a` in front. With BARE=1 that Python
# and its DLLs are off the PATH, as on a computer that has only the bundle.
set -eu
[ $# -ge 2 ] || { echo "Usage: $0 FOLDER PROGRAM [ARGUMENTS]" >&2; exit 2; }
folder=$(cd "$1" && pwd)
shift

export WINEPREFIX="$folder/prefix" WINEARCH=win64 WINEDEBUG="${WINEDEBUG:--all}"
# Wine spells file names by this.
export LC_ALL=C.UTF-8
# Wine says that it has made a symbolic link, and makes none. A downloaded model would be empty.
export HF_HUB_DISABLE_SYMLINKS=1
[ -n "${BARE:-}" ] || export WINEPATH="Z:$folder/python;Z:$folder/python/Library/bin"
# Microsoft's runtime before Wine's. Python's _wmi does not work in Wine, and is optional.
# The debugger would hold a crashed program open, and the menu builder writes to the real desktop.
export WINEDLLOVERRIDES="ucrtbase,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,\
msvcp140_codecvt_ids,vcruntime140,vcruntime140_1,vcomp140,concrt140,mscms=n,b;\
_wmi.pyd,winedbg.exe,winemenubuilder.exe=d;${WINEDLLOVERRIDES:-}"

# Python cannot use a standard stream that Wine inherits from a plain file, so each is a pipe.
exec bash -o pipefail -c '{ wine "$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat' - "$@"
