#!/bin/sh
# Puts the program beside this script in the applications menu, and gives it its file types.
# Run it again if the folder moves.
set -eu
folder=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps" "$data/mime/packages"
cp "$folder/xai-desktop.svg" "$data/icons/hicolor/scalable/apps/"
cp "$folder/xai-desktop.xml" "$data/mime/packages/"

# A desktop entry escapes twice: for the command's quotes, and for the file's own backslashes.
quoted=$(printf %s "$folder" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$folder/xai-desktop.desktop"
    # GNOME hides an entry whose first word is a path with a % in it.
    printf 'Exec=sh -c "exec \\\\"\\\\$@\\\\"" sh "%s/xai-desktop" %%F\n' "$quoted"
} >"$data/applications/xai-desktop.desktop"
{ update-mime-database "$data/mime" && update-desktop-database "$data/applications"; } ||
    echo "A double click will not open the app's files: this desktop lacks the tools for that."
echo "XAI Desktop is now in the applications menu."
