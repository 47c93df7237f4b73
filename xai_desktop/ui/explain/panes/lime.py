"""What matters near the case: LIME's bars."""

from xai_desktop.engine.results import LimeResult
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.explain.panes.card_method import MethodCard
from xai_desktop.ui.explain.panes.card_settings import SEED, Choice, Number

_TABLES = frozenset({"table"})
_DISTANCE = "How closeness to this case is measured."
_SETTINGS = (
    Number(
        key="features",
        label="Parts to keep",
        about="How many parts the simple model may use.",
        default=10,
        least=1,
        most=1000,
    ),
    Number(
        key="samples",
        label="Samples",
        about="How many varied inputs the model is asked about. More give narrower error bars.",
        default=None,
        least=32,
        most=1_000_000,
        step=1000,
    ),
    Choice(
        key="sampling",
        label="Draw numbers",
        about="Where the varied values of numeric columns come from.",
        cases=_TABLES,
        choices={
            "reference": "From the data",
            "around-instance": "Around this case",
            "around-mean": "Around the mean",
        },
    ),
    Number(
        key="boost",
        label="Keep categories",
        about="The extra chance that a sample keeps this case's own category.",
        cases=_TABLES,
        default=0,
        least=0,
        most=0.99,
        step=0.1,
        is_share=True,
    ),
    Choice(
        key="distance",
        label="Distance",
        about=_DISTANCE,
        cases=_TABLES,
        choices={"euclidean": "Euclidean", "hamming": "Hamming", "gower": "Gower"},
    ),
    Choice(
        key="distance",
        label="Distance",
        about=_DISTANCE,
        cases=frozenset({"text"}),
        choices={"cosine": "Cosine", "tfidf": "Cosine on TF-IDF", "euclidean": "Euclidean"},
    ),
    Number(
        key="width",
        label="Kernel width",
        about="How far “near” reaches. A smaller width gives a more local explanation.",
        default=None,
        least=0.01,
        most=1000,
        step=0.25,
        decimals=2,
    ),
    Choice(
        key="selection",
        label="Choose parts by",
        about="How the parts to keep are picked.",
        choices={
            "auto": "Automatic",
            "forward": "Forward selection",
            "highest": "Highest weights",
            "lasso": "LASSO path",
            "none": "Keeping all",
        },
    ),
    Choice(
        key="surrogate",
        label="Simple model",
        about="What is fitted to the model's answers near this case.",
        choices={
            "ridge": "Ridge regression",
            "least-squares": "Least squares",
            "tree": "Small tree",
        },
    ),
    SEED,
)


class LimePane(MethodCard):
    purpose = "Which parts matter among cases much like this one."

    def __init__(self) -> None:
        super().__init__("What is near", "LIME", LimeBars(), _SETTINGS)

    def _present(self, result: LimeResult) -> None:
        tip = "Estimated by sampling. The thin lines are 95 % intervals."
        self.badge.set("estimate" if result.done else "refining", "muted", tip)
