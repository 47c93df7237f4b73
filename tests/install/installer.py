"""Installs, uses, upgrades and uninstalls the Windows app under Wine: `make installer-check`.

It works in a copy of the Wine prefix, with no Python on the PATH.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.install import tour, user_files, windows_libraries
from tests.install.bundle import (
    BLAS,
    Bundle,
    check_features,
    nothing_was_compiled,
    print_size,
    take,
)

WINE = Path(__file__).parents[2] / "packaging" / "windows" / "wine.sh"
# Wine's shortcuts lose letters that the code page lacks, so those come in other names below.
USER = "Tëst User"
ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\xai-desktop"
CLASSES = r"HKCU\Software\Classes"
UNINSTALLER = "Uninstall XAI Desktop.exe"
REFUSED = 2


class Laptop(Bundle):
    def __init__(self, built_in, setup, pictures, scratch):
        self.setup, self.pictures, self.wine = setup, pictures, scratch / "wine"
        self.prefix = shutil.copytree(built_in / "prefix", self.wine / "prefix", symlinks=True)
        (self.wine / "python").symlink_to(built_in / "python")
        # Windows has this, and Wine's own lacks functions that NumPy calls.
        shutil.copy(built_in / "python/ucrtbase.dll", self.prefix / "drive_c/windows/system32")
        self.home = self.prefix / "drive_c/users" / USER
        self.folder = self.home / "AppData/Local/Programs/XAI Desktop"
        self.user_folder = self.home / "AppData/Local/xai-desktop/xai-desktop"
        self.shortcut = (
            self.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/XAI Desktop.lnk"
        )
        self.environment = {name: os.environ[name] for name in ("PATH", "DISPLAY", "XAUTHORITY")}
        self.environment |= {"HOME": str(scratch), "USER": USER, "BARE": "1", **BLAS}
        self.launcher = ["sh", str(WINE), str(self.wine)]
        self.python = ["env", f"USER={USER}", *self.launcher, "python"]

    @property
    def command(self):
        return [*self.launcher, self.spelt(self.folder / "xai-desktop.exe")]

    def spelt(self, path):
        """As Windows does."""
        drive = self.prefix / "drive_c"
        name = f"C:/{path.relative_to(drive)}" if path.is_relative_to(drive) else f"Z:{path}"
        return name.replace("/", "\\")

    def begin(self, *words):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen([*self.launcher, *words], env=self.environment, **quiet)

    def wineserver(self, word):
        subprocess.run(["wineserver", word], env=self.environment | {"WINEPREFIX": self.prefix})

    def install(self, folder=None):
        """Gives the exit code. NSIS takes all that follows /D=, and no quotes."""
        words = f"/D={self.spelt(folder)}".split(" ") if folder else ()
        return self.begin(self.setup, "/S", *words).wait()

    def uninstall(self):
        """It goes on in a copy of itself, and so ends only with Wine."""
        self.begin(self.spelt(self.folder / UNINSTALLER), "/S").wait()
        self.wineserver("--wait")

    def registry(self, key):
        """Its values, by the rest of their key and their name."""
        (file := Path("key.reg")).unlink(missing_ok=True)
        self.begin("reg", "export", key, str(file)).wait()
        found, inner = {}, ""
        for line in file.read_text("utf-16").splitlines()[1:] if file.exists() else ():
            if line.startswith("["):
                inner = line[1:-1].partition("\\")[2].removeprefix(key.partition("\\")[2])
                found[inner, None] = None
            elif "=" in line:
                name, value = (re.sub(r'\\(.)|"', r"\1", each) for each in line.split("=", 1))
                found[inner, name] = value
        return found

    @contextmanager
    def opened(self, path, title):
        """As by a double click."""
        self.begin("start", self.spelt(path))
        try:
            yield until(lambda: xdotool("search", "--onlyvisible", "--name", title)).split()[0]
        finally:
            self.wineserver("--kill")
            self.wineserver("--wait")

    def photograph(self, name):
        """Once the screen has been still for a while."""
        shots = []
        while len(shots) < 8 or shots[-1] != shots[-8]:
            shots.append(ImageGrab.grab())
            time.sleep(1)
            if len(shots) == 60:  # a cursor blinks
                break
        shots[-1].save(self.pictures / f"{name}.png")


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def installs(laptop):
    laptop.begin("wineboot").wait()
    for name in ("Desktop", "Documents"):
        (laptop.home / name).mkdir(parents=True, exist_ok=True)
    # A new prefix lacks this key, which every Windows has.
    laptop.begin("reg", "add", rf"{CLASSES}\.txt", "/ve", "/d", "txtfile", "/f").wait()
    laptop.classes = laptop.registry(CLASSES)
    assert laptop.install() == 0
    print(f"The installer: {laptop.setup.stat().st_size / 1e6:,.0f} MB")
    print_size(laptop.folder)
    program = laptop.spelt(laptop.folder / "XAI Desktop.exe")
    entry, classes = laptop.registry(ENTRY), laptop.registry(CLASSES)
    assert entry["", "DisplayVersion"] == laptop.run("--version").strip()
    assert entry["", "UninstallString"] == f'"{laptop.spelt(laptop.folder / UNINSTALLER)}"'
    for extension in user_files.OWN_TYPES:
        kind = classes[f"\\{extension}", "@"]
        assert classes[rf"\{kind}\shell\open\command", "@"] == f'"{program}" "%1"'
    # Wine cannot start this shortcut, so its target is read.
    assert f"{program}\0".encode("cp1252") in laptop.shortcut.read_bytes()


def brings_its_libraries(laptop):
    windows_libraries.check(laptop.folder)


def opens_the_window(laptop):
    with laptop.opened(laptop.folder / "XAI Desktop.exe", "^XAI Desktop$"):
        laptop.photograph("start")


def opens_its_files(laptop):
    """tests/ui/test_double_click.py looks into the window for each type."""
    # Windows looks up a type among the user's and the computer's, and Wine only in the second.
    laptop.begin("reg", "copy", CLASSES, r"HKLM\Software\Classes", "/s", "/f").wait()
    opened = {
        user_files.OWN_TYPES[".xai"]: "project.xai",
        Path("bank.xaipack"): "^day .* version",
        user_files.OWN_TYPES[".xailesson"]: "XAI Desktop",
        user_files.OWN_TYPES[".xaianswers"]: "XAI Desktop",
    }
    for source, title in opened.items():
        file = shutil.copy(source, laptop.home / "Documents" / f"贷款 é {source.name}")
        with laptop.opened(file, title):
            laptop.photograph(source.suffix[1:])
    assert not (log := laptop.user_folder / "logs/faults.log").exists(), log.read_text()


def waits_while_it_runs(laptop):
    before = set(laptop.folder.rglob("*"))
    with laptop.opened(laptop.folder / "XAI Desktop.exe", "XAI Desktop$"):
        assert laptop.install() == REFUSED
        # With _?=, it works from where it is, and so gives its exit code.
        here = f"_?={laptop.spelt(laptop.folder)}".split(" ")
        assert (
            laptop.begin(laptop.spelt(laptop.folder / UNINSTALLER), "/S", *here).wait() == REFUSED
        )
        assert xdotool("search", "--onlyvisible", "--name", "XAI Desktop$")
    assert set(laptop.folder.rglob("*")) >= before


def upgrades(laptop):
    """Over a copy that is made to look older: one file more, and one file changed."""
    register = laptop.spelt(laptop.user_folder / "register.sqlite")
    day = ("--package", "bank.xaipack", "--data", "day.csv", "--row", "7")
    laptop.run("decide", *day, "--register", register, "--letter", "kept.pdf")
    (laptop.user_folder / "window.json").write_text('{"theme": "dark"}')
    assert (laptop.user_folder / "laptop.key").exists()
    laptop.users_own = contents(laptop.user_folder)

    stale, changed = laptop.folder / "_internal/old/old.dll", laptop.folder / "Licences.txt"
    stale.parent.mkdir()
    for file in (stale, changed):
        file.write_text("old")
    listed = laptop.folder / "xai-desktop-files.txt"
    more = "_internal\\old\\old.dll\r\n_internal\\old\\\r\n"
    listed.write_bytes(more.encode("utf-16-le") + listed.read_bytes())
    (laptop.folder / "notes.txt").write_text("mine")

    assert laptop.install() == 0
    assert not stale.parent.exists()
    assert changed.read_bytes() != b"old"
    assert (laptop.folder / "notes.txt").read_text() == "mine"
    assert contents(laptop.user_folder) == laptop.users_own
    assert "C-0007" in laptop.run("register", register, "--list")
    laptop.run("register", register, "--check")
    tour.explained(laptop.run, "--example", "iris", "--row", "0")
    (laptop.folder / "notes.txt").unlink()


def uninstalls(laptop):
    # The app's sources, as a model's own Python leaves them.
    (cache := laptop.folder / "_internal/xai_desktop/__pycache__").mkdir(exist_ok=True)
    (cache / "messages.cpython-38.pyc").touch()
    users_own = contents(laptop.user_folder), contents(laptop.home / "Documents")
    laptop.uninstall()
    assert not laptop.folder.exists(), list(laptop.folder.rglob("*"))
    assert not laptop.shortcut.exists()
    assert not laptop.registry(ENTRY)
    assert laptop.registry(CLASSES) == laptop.classes
    assert not list(laptop.home.rglob("*.[ot]tf")), "a font was installed"
    assert (contents(laptop.user_folder), contents(laptop.home / "Documents")) == users_own


def leaves_what_is_anothers(laptop):
    """In a folder that has files already, one with a name of ours, and with .xai taken."""
    shared = laptop.home / "My tools 工具"
    (shared / "XAI Desktop").mkdir(parents=True)
    for name in ("Licences.txt", "XAI Desktop/notes.txt"):
        (shared / name).write_text("mine")
    laptop.begin("reg", "add", rf"{CLASSES}\.xai", "/ve", "/d", "Another.Program", "/f").wait()
    files, classes = contents(shared), laptop.registry(CLASSES)

    assert laptop.install(shared) == 0
    laptop.folder = shared / "XAI Desktop"
    assert laptop.run("--version")
    assert laptop.registry(CLASSES)["\\.xai", "@"] == "Another.Program"
    laptop.uninstall()
    assert (contents(shared), laptop.registry(CLASSES)) == (files, classes)


def main(built_in, setup, pictures):
    pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        laptop = Laptop(built_in, setup, pictures, Path(scratch))
        try:
            # A skops file opens only in the scikit-learn that wrote it, which is not this one.
            subprocess.run([*laptop.python, "-m", user_files.__name__], check=True, input=b"")
            take((installs, brings_its_libraries), laptop)
            check_features(laptop)
            take((opens_the_window, opens_its_files, nothing_was_compiled), laptop)
            take((waits_while_it_runs, upgrades, uninstalls, leaves_what_is_anothers), laptop)
        finally:
            laptop.wineserver("--kill")


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
