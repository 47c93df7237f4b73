"""Where the network looks: Grad-CAM's heat, by region."""

from xai_desktop.engine.methods.gradcam import QUESTION
from xai_desktop.messages import Phrase
from xai_desktop.ui.charts.gradient_bars import GradCamBars
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.widgets import Label


class GradCamPane(MethodCard):
    name, heading, chart_type = "gradcam", Phrase("Where it looks"), GradCamBars
    purpose = Phrase("The heat in each region of the picture.")

    def __init__(self) -> None:
        super().__init__()
        self.settings_button.hide()  # it has none
        self.body.insertWidget(0, Label(QUESTION.text, "small", "muted", wrap=True))


PANE = GradCamPane
