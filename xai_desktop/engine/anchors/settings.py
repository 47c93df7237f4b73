"""What a user can set about an anchor search."""

from dataclasses import dataclass

from xai_desktop.engine.checks import between, whole


@dataclass(frozen=True, kw_only=True)
class AnchorSettings:
    threshold: float = 0.95
    delta: float = 0.05
    beam: int
    budget: int  # the most perturbed inputs that the model is asked about
    band: float | None = None  # regression: how far the prediction may move either way
    coverage: str | None = None
    seed: int = 0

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
    def certificate_draws(self) -> int:
        """The most draws for one certificate."""
        wanted = 20 * self.threshold * (1 - self.threshold) / (self.goal - self.threshold) ** 2
        return int(min(max(wanted, 1000), self.budget / 4))

    @property
    def screening_draws(self) -> int:
        """The most draws that the search spends on one rule."""
        return self.certificate_draws // 6
