"""Tab follows the layout. Qt's own order is that of creation, which puts a row's values last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QWidget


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
    places = {child: at for at, child in enumerate(_laid_out(widget.layout()))}
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [child for child in children if child.isVisible() and not child.isWindow()]
    # What is in no layout, as in a splitter, goes by its place.
    for child in sorted(shown, key=lambda each: (places.get(each, -1), each.y(), each.x())):
        yield from _in_reading_order(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    if layout is None:
        return
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        yield from [widget] if (widget := item.widget()) else _laid_out(item.layout())
