"""Light and dark looks, and icons that match them."""

from dataclasses import asdict, dataclass
from string import Template

import pyqtgraph as pg
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from srviewer.locations import RESOURCES

THEMES = ("system", "light", "dark")
_ICONS = RESOURCES / "icons"


@dataclass(frozen=True)
class Colours:
    text: str = "#1d2026"
    muted: str = "#5f6672"
    faint: str = "#a2a7b0"
    panel: str = "#f4f5f7"
    base: str = "#ffffff"
    hover: str = "#e9ebef"
    line: str = "#dcdfe4"
    edge: str = "#cdd1d8"
    accent: str = "#2a6ae0"
    accent_hover: str = "#2059c4"
    link: str = "#1d56c2"
    tint: str = "#dfeafd"
    good: str = "#17733b"
    bad: str = "#b3261e"
    warning: str = "#fdeec8"
    surround: str = "#c4c4c4"
    """Around the images: a grey with no hue, which would sway the eye."""


LIGHT = Colours()
DARK = Colours(
    text="#e6e8ec",
    muted="#a0a6b1",
    faint="#686e79",
    panel="#1f2125",
    base="#2a2d32",
    hover="#383c43",
    line="#34373d",
    edge="#464a52",
    accent="#3272e6",
    accent_hover="#4682ee",
    link="#9cc0ff",
    tint="#293d60",
    good="#74d394",
    bad="#ff9d94",
    warning="#54431a",
    surround="#3a3a3a",
)


class Appearance(QObject):
    """For widgets that the style sheet does not reach."""

    theme_changed = Signal()
    presenting_changed = Signal()
    presenting = False
    """Labels must then be large enough for the back row."""


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(theme: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme == "dark" or (theme == "system" and system_is_dark) else LIGHT
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(chosen), icons=_ICONS.as_posix())
    if sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(chosen))
    application.setStyleSheet(sheet)
    pg.setConfigOptions(background=chosen.panel, foreground=chosen.muted, imageAxisOrder="row-major")


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.panel))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        (texts, chosen.text),
        ((role.Base, role.Button, role.ToolTipBase), chosen.base),
        ((role.Window, role.AlternateBase), chosen.panel),
        ((role.Highlight, role.Accent), chosen.accent),
        ((role.HighlightedText,), "white"),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Link,), chosen.link),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette


def icon(name: str, colour: str = "#7c828c") -> QIcon:
    """The default grey reads on both themes."""
    drawing = (_ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    renderer, result = QSvgRenderer(drawing), QIcon()
    for side in (16, 24, 32, 64, 256) if name == "srviewer" else (16, 24, 32):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result
