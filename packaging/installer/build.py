"""Makes the Windows installer with NSIS, on Windows or Linux: `build.py BUNDLE FOLDER`."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from bundling.file_types import file_types  # noqa: E402

LANGUAGES = {"en": "ENGLISH", "es": "SPANISH", "de": "GERMAN", "zh_CN": "SIMPCHINESE"}


def installed(bundle: Path) -> Iterator[str]:
    """What the uninstaller deletes, in order. A folder ends in a backslash, and goes if empty."""
    for folder, _, files in os.walk(bundle, topdown=False):
        parts = Path(folder).relative_to(bundle).parts
        if parts[:2] == ("_internal", "xai_desktop"):
            # What numba, and a model's own Python, may write beside the app's sources.
            files += ["*.nbc", "*.nbi", "__pycache__\\*.pyc", "__pycache__\\"]
        yield from ("\\".join([*parts, name]) for name in files)
        if parts:
            yield "\\".join([*parts, ""])


def types_script() -> Iterator[str]:
    for kind in file_types():
        for code, language in LANGUAGES.items():
            yield f'LangString type_{kind.extension} ${{LANG_{language}}} "{kind.names[code]}"'
    yield "!macro EachType action"
    yield from (f"  !insertmacro ${{action}} {kind.extension}" for kind in file_types())
    yield "!macroend"


def side_picture(icon: Path) -> Image.Image:
    """For the first and last pages, at twice their size for dense screens."""
    ground = Image.linear_gradient("L").resize((328, 628))
    picture = ImageOps.colorize(ground, "#f3f2ff", "#d5d2fb")
    mark = Image.open(icon).convert("RGBA").resize((192, 192), Image.Resampling.LANCZOS)
    picture.paste(mark, (68, 110), mark)
    return picture


def build(bundle: Path, folder: Path) -> Path:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        sys.exit("The installer is made by NSIS 3.08 or later. Install that, and run this again.")
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    setup = folder / f"xai-desktop-{project['version']}-setup.exe"
    icon = bundle / "_internal" / "xai-desktop.ico"
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch)
        listed = "".join(f"{line}\r\n" for line in installed(bundle))
        (made / "installed.txt").write_bytes(listed.encode("utf-16-le"))
        (made / "types.nsh").write_text("\n".join(types_script()) + "\n", "utf-8-sig")
        side_picture(icon).save(made / "side.bmp")
        values = {"BUNDLE": bundle, "MADE": made, "ICON": icon, "SETUP": setup}
        values |= {"VERSION": project["version"]}
        defined = [f"-D{name}={value}" for name, value in values.items()]
        options = ["-V2", "-WX", "-INPUTCHARSET", "UTF8"]
        subprocess.run([makensis, *options, *defined, HERE / "xai-desktop.nsi"], check=True)
    return setup


if __name__ == "__main__":
    print(build(*(Path(word).resolve() for word in sys.argv[1:])))
