"""What adds up: the bars of Integrated Gradients."""

from xai_desktop.engine.gradients.result import IntegratedGradientsResult
from xai_desktop.engine.methods.integrated_gradients import QUESTION, baseline_of
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.gradient_bars import IntegratedGradientsBars
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.widgets import Label

_TIP = "The slope is read at a number of steps. The thin lines show the error that this leaves."


class IntegratedGradientsPane(MethodCard):
    name, heading = "integrated_gradients", Phrase("What adds up")
    chart_type = IntegratedGradientsBars
    purpose = Phrase("Each part's share of the change from a blank input.")

    def __init__(self) -> None:
        super().__init__()
        self.about = Label(QUESTION.text, "small", "muted", wrap=True)
        self.body.insertWidget(0, self.about)

    def _present(self, result: IntegratedGradientsResult) -> None:
        self.badge.set(tr("estimate") if result.done else tr("refining"), "muted", tr(_TIP))
        self.about.setText(
            joined(QUESTION, tr("Baseline: {baseline}.", baseline=baseline_of(result))).text
        )


PANE = IntegratedGradientsPane
