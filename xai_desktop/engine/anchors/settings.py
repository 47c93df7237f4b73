"""What a user can set about an anchor search."""

from dataclasses import MISSING, dataclass

from xai_desktop.engine.checks import between, whole
from xai_desktop.engine.settings import Choice, Number, seed_setting, setting
from xai_desktop.messages import Phrase

_COVERAGES = {
    "probabilistic": Phrase("Chance under hiding"),
    "similar": Phrase("Colour and texture"),
    "embedding": Phrase("Network embedding"),
    "activation": Phrase("Network activations"),
}

_THRESHOLD = Phrase("How often the rule must keep the prediction to pass its test.")
_DELTA = Phrase("The largest chance of passing a rule that falls short of that precision.")
_BAND = Phrase("How far the value may move either way and still count as the same prediction.")
_BEAM = Phrase("How many rules survive each round. More may find a wider rule, and take longer.")
_BUDGET = Phrase("The most varied inputs that the model is asked about.")
_COVERAGE = Phrase(
    "How the reach of a rule about a picture is measured. "
    "All but the first compare with the other pictures in the folder."
)


@dataclass(frozen=True, kw_only=True)
class AnchorSettings:
    threshold: float = setting(
        0.95,
        Number(Phrase("Precision needed"), _THRESHOLD, 0.01, 0.999, 0.01, 1, is_share=True),
        flag=True,
    )
    delta: float = setting(
        0.05,
        Number(Phrase("Risk of error (δ)"), _DELTA, 0.0001, 0.5, 0.01, 2, is_share=True),
        flag=True,
    )
    band: float | None = setting(
        None,
        Number(
            Phrase("Same within ±"),
            _BAND,
            0.0001,
            1e12,
            decimals=4,
            cases=frozenset({"regression"}),
        ),
        flag=True,
    )
    beam: int = setting(MISSING, Number(Phrase("Beam width"), _BEAM, 1, 64))
    budget: int = setting(
        MISSING, Number(Phrase("Budget"), _BUDGET, 100, 100_000_000, 10_000), flag=True
    )
    coverage: str | None = setting(
        None, Choice(Phrase("Coverage by"), _COVERAGE, _COVERAGES, cases=frozenset({"image"}))
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        between("threshold", self.threshold, 0, 1)
        between("delta", self.delta, 0, 1)
        whole("beam", self.beam, 1, 64)
        whole("budget", self.budget, 100)
        whole("seed", self.seed, 0)
        if self.band is not None:
            between("band", self.band, 0)

    @property
    def goal(self) -> float:
        """The precision that the search aims at. Any nearer the threshold is too dear to prove."""
        return self.threshold + min(0.2 * (1 - self.threshold), 0.03)

    @property
    def lower_precisions(self) -> list[float]:
        """Those that fail twice and four times as often: 90 % and 80 % for a threshold of 95 %."""
        lower = [1 - times * (1 - self.threshold) for times in (2, 4)]
        return [precision for precision in lower if precision >= 0.5]

    @property
    def certificate_draws(self) -> int:
        """The most draws for one certificate."""
        wanted = 20 * self.threshold * (1 - self.threshold) / (self.goal - self.threshold) ** 2
        return int(min(max(wanted, 1000), self.budget / 4))

    @property
    def screening_draws(self) -> int:
        """The most draws that the search spends on one rule."""
        return self.certificate_draws // 6
