"""What the Explain tab adds to the menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from xai_desktop.ui.explain.panes.card_method import MethodCard
from xai_desktop.ui.menus import Keys, Menus, add_action

if TYPE_CHECKING:
    from xai_desktop.ui.explain.view import ExplainView


def open_menu(view: "ExplainView", menus: Menus) -> QMenu:
    """The Model pane's share of the File menu."""
    menu = QMenu(view)
    menu.addActions([menus.open, menus.open_folder, menus.open_hub, menus.import_table])
    menu.addActions([menus.recent.menuAction(), menus.examples.menuAction()])
    menu.addSeparator()
    menu.addActions([menus.check_table, menus.python])
    return menu


def commands(view: "ExplainView", menus: Menus) -> QActionGroup:
    """They are disabled, as a group, until the tab is shown."""

    def toggle(pane: MethodCard) -> None:
        view.expand(pane, not pane.expanded)

    step, subset, go, edit = view.browser.step, view.browser.show_subset, menus.go, menus.edit
    actions = [
        add_action(go, "&Next row", partial(step, 1), "Ctrl+]"),
        add_action(go, "&Previous row", partial(step, -1), "Ctrl+["),
        add_action(go, "&Mistakes", partial(subset, "mistakes"), "Ctrl+Shift+M"),
        add_action(go, "&Borderline cases", partial(subset, "borderline"), "Ctrl+Shift+B"),
        add_action(go, "&Filter rows", view.browser.filter.setFocus, Keys.Find),
        add_action(edit, "&Edit the case", lambda: view.case_pane.editor.setFocus(), "Ctrl+E"),
        add_action(edit, "&Build a rule by hand", view.edit_rule, "Ctrl+B"),
        add_action(menus.view, "T&rust check", view.header.trust.toggle, "Ctrl+T"),
    ]
    for at, pane in enumerate(view.panes.values(), 1):
        title = f"Expand {pane.accessibleName()}"
        actions.append(add_action(menus.view, title, partial(toggle, pane), f"Ctrl+{at}"))
    group = QActionGroup(view)
    for action in actions:
        group.addAction(action)
    group.setEnabled(False)
    return group
