"""What matters near the case: LIME's bars."""

from xai_desktop.messages import Phrase
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.methods.card import MethodCard


class LimePane(MethodCard):
    name, heading, chart_type = "lime", Phrase("What is near"), LimeBars
    purpose = Phrase("Which parts matter among cases much like this one.")


PANE = LimePane
