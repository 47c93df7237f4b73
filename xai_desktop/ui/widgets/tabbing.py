"""Tab follows the layout. Qt's own order is that of creation, which puts a row's values last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QWidget

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def move_focus(window: QWidget, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    order, here = list(_in_reading_order(window)), QApplication.focusWidget()
    if not forward:
        order.reverse()
    after = order.index(here) + 1 if here in order else 0
    for widget in order[after:] + order[:after]:
        if _is_a_stop(widget):
            reasons = Qt.FocusReason
            window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            widget.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
            return True
    return False


def _is_a_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return bool(takes_tab) and widget.isEnabled() and widget.focusProxy() is None


def _in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    layout, children = widget.layout(), widget.findChildren(QWidget, options=_DIRECT)
    shown = [child for child in children if child.isVisible() and not child.isWindow()]
    # What is in no layout, as in a splitter, goes by its place.
    for child in sorted(shown, key=lambda each: (_place(each, layout), each.y(), each.x())):
        yield from _in_reading_order(child)


def _place(child: QWidget, layout: QLayout | None) -> tuple[int, ...]:
    """Its index in each of the nested layouts.

    Never use `itemAt`: PySide keeps an item's address after Qt has freed it, and later crashes.
    """
    if layout is None:
        return ()
    if (at := layout.indexOf(child)) >= 0:
        return (at,)
    for inner in layout.findChildren(QLayout, options=_DIRECT):
        if within := _place(child, inner):
            return (layout.indexOf(inner), *within)
    return ()
