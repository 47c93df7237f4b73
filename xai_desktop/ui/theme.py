"""Colours, type and icons: everything that decides how the app looks.

The stylesheet reads these widget properties (change them with `restyle`):
`kind`: "card", "well" or "rule" on a QFrame; "primary" or "quiet" on a QPushButton;
"list" on a QScrollArea that keys scroll, for its focus ring.
`tone`: a `Tone`, on a QLabel. `opens_menu`: True, on a quiet button with a menu.
`changed` and `invalid`: True, on an input.
"""

import sys
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, Literal

from PySide6.QtCore import QLocale, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from xai_desktop.catalogue import current_language
from xai_desktop.paths import resource

GRID = 8  # margins and gaps are multiples of this, or half of it

Mode = Literal["system", "light", "dark"]
Tone = Literal["text", "muted", "faint", "accent", "toward", "away", "good", "warn", "bad"]
Role = Literal[
    "display", "title", "heading", "strong", "body", "small", "small_strong", "label", "caption"
]

_TYPE_SCALE: dict[Role, tuple[int, QFont.Weight]] = {
    "display": (28, QFont.Weight.DemiBold),
    "title": (18, QFont.Weight.DemiBold),
    "heading": (14, QFont.Weight.DemiBold),
    "strong": (13, QFont.Weight.DemiBold),
    "body": (13, QFont.Weight.Normal),
    "small": (12, QFont.Weight.Normal),
    "small_strong": (12, QFont.Weight.DemiBold),
    "label": (11, QFont.Weight.DemiBold),
    "caption": (11, QFont.Weight.Normal),
}
_SIMPLIFIED_CHINESE = {"win32": "Microsoft YaHei UI", "darwin": "PingFang SC"}


@dataclass(frozen=True, kw_only=True)
class Palette:
    """Colours as "#rrggbb". `_soft` is a tinted background; `_text` is readable as small type."""

    dark: bool
    window: str  # behind the cards
    surface: str  # cards, charts, inputs
    sunken: str  # wells, tracks, hover
    raised: str  # the chosen segment of a switch
    border: str
    border_strong: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    accent_text: str
    accent_soft: str
    on_accent: str
    toward: str  # raises the explained class or value; orange and blue survive colour blindness
    toward_text: str
    away: str
    away_text: str
    good: str
    good_soft: str
    warn: str
    warn_soft: str
    bad: str
    bad_soft: str

    def ink(self, tone: str) -> str:
        """The colour of text or an icon in a tone."""
        return getattr(self, f"{tone}_text", None) or getattr(self, tone)


LIGHT = Palette(
    dark=False,
    window="#f3f4f7",
    surface="#ffffff",
    sunken="#eff1f5",
    raised="#ffffff",
    border="#e2e5eb",
    border_strong="#cdd2dc",
    text="#1a1f2b",
    muted="#555e70",
    faint="#626b7d",
    accent="#554ddb",
    accent_hover="#463ec6",
    accent_text="#4d45d1",
    accent_soft="#edecfd",
    on_accent="#ffffff",
    toward="#ea6a3c",
    toward_text="#bd4517",
    away="#2f88d8",
    away_text="#1868b0",
    good="#13754c",
    good_soft="#e1f5eb",
    warn="#8f5a00",
    warn_soft="#fdf2d9",
    bad="#bb2a3a",
    bad_soft="#fde9eb",
)
DARK = Palette(
    dark=True,
    window="#111319",
    surface="#1b1e27",
    sunken="#252935",
    raised="#393f50",
    border="#2b303d",
    border_strong="#3f4556",
    text="#e9ebf1",
    muted="#a5adbe",
    faint="#8d96a9",
    accent="#675fe8",
    accent_hover="#5a52dc",
    accent_text="#aaa5ff",
    accent_soft="#2b2b50",
    on_accent="#ffffff",
    toward="#f58455",
    toward_text="#ffa079",
    away="#4fa3ec",
    away_text="#7dbef7",
    good="#5fd3a0",
    good_soft="#19372e",
    warn="#efbd5c",
    warn_soft="#3a3020",
    bad="#ff8d98",
    bad_soft="#40232b",
)


class Theme(QObject):
    """The palette in force. Widgets that paint themselves repaint on `changed`."""

    changed = Signal(object)  # the new Palette

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "system"
        self.palette = LIGHT
        self._app: QApplication | None = None
        self._inks: dict[str, QColor] = {}

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._refresh()

    def live_ink(self, tone: str) -> QColor:
        """A colour object that is changed in place with the theme, so icons need no rebuilding."""
        return self._inks.setdefault(tone, QColor(self.palette.ink(tone)))

    def dress(self, app: QApplication) -> None:
        if app.font().families() != font().families():  # they follow the language
            app.setFont(font())
        if self._app is app:
            return
        self._app = app
        app.setStyle("Fusion")
        app.setWindowIcon(app_icon())
        app.styleHints().colorSchemeChanged.connect(self._refresh)
        self._refresh()
        if not app.styleSheet():
            self._paint_app()
        # Last: the first style sheet brings back the system's fonts for menus, lists and tooltips.
        app.setFont(font())

    def _refresh(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        if dark == self.palette.dark:
            return
        self.palette = DARK if dark else LIGHT
        for tone, colour in self._inks.items():
            colour.setRgba(QColor(self.palette.ink(tone)).rgba())
        self._paint_app()
        self.changed.emit(self.palette)

    def _paint_app(self) -> None:
        if self._app is None:
            return
        sheet = Template(resource("styles", "app.qss").read_text(encoding="utf-8"))
        icons = resource("icons").as_posix()
        self._app.setPalette(_qt_palette(self.palette))
        self._app.setStyleSheet(sheet.substitute(asdict(self.palette), icons=icons))


@cache
def theme() -> Theme:
    return Theme()


def apply(app: QApplication) -> None:
    """Give the application its look. Call it before building the window."""
    theme().dress(app)


def font(role: Role = "body", scale: float = 1.0, language: str = "") -> QFont:
    """`language` is that of the text, if it is not the window's."""
    size, weight = _TYPE_SCALE[role]
    face = QFont(_families(language or current_language().tag))
    face.setPixelSize(round(size * scale))
    face.setWeight(weight)
    face.setFeature(QFont.Tag("tnum"), 1)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return face


def icon(name: str, tone: Tone | Literal["on_accent"] = "muted") -> QIcon:
    """A Phosphor icon, such as "folder-open", that follows the theme."""
    ink = theme().live_ink
    return _icon_font().icon(f"ph.{name}", color=ink(tone), color_disabled=ink("border_strong"))


def app_icon() -> QIcon:
    return QIcon(str(resource("icons", "app.svg")))


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def restyle(widget: QWidget, **properties: object) -> None:
    """Set properties that the stylesheet reads, and make them take effect."""
    if all(widget.property(name) == value for name, value in properties.items()):
        return
    for name, value in properties.items():
        widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


@cache
def _families(language: str) -> list[str]:
    """Left to itself, a system may draw Chinese with the Japanese forms of its characters."""
    if QLocale(language).script() != QLocale.Script.SimplifiedHanScript:
        return [_family()]
    return [_family(), _SIMPLIFIED_CHINESE.get(sys.platform, "Noto Sans CJK SC")]


@cache
def _icon_font() -> Any:
    """Given no folder, QtAwesome would install all its fonts for the user on Windows."""
    import qtawesome  # slow to import

    folder = Path(qtawesome.get_fonts_info()[0])
    face, names = (next(folder.glob(f"phosphor*.{kind}")).name for kind in ("ttf", "json"))
    return qtawesome.IconicFont(("ph", face, names, str(folder)))


@cache
def _family() -> str:
    for path in sorted(resource("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"


def _qt_palette(colours: Palette) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.window),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.PlaceholderText,), colours.faint),
        ((role.Highlight, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.Link, role.LinkVisited), colours.accent_text),
        ((role.Mid, role.Dark), colours.border_strong),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
