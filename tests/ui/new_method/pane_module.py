from xai_desktop.ui.methods.card import MethodCard


class LeaveOneOutPane(MethodCard):
    name, heading = "loo", "What it needs"
    purpose = "What is lost when a part alone is taken away."


PANE = LeaveOneOutPane
