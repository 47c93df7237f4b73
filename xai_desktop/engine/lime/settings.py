"""What a user can set about LIME."""

from dataclasses import dataclass

from xai_desktop.engine.checks import between, one_of, whole

SAMPLINGS = ("reference", "around-instance", "around-mean")
SELECTIONS = ("auto", "forward", "highest", "lasso", "none")
SURROGATES = ("ridge", "least-squares", "tree")


@dataclass(frozen=True, kw_only=True)
class LimeSettings:
    features: int = 10
    samples: int
    sampling: str = "reference"
    boost: float = 0.0  # the extra chance that a category keeps the instance's level
    distance: str | None = None
    width: float | None = None
    selection: str = "auto"
    surrogate: str = "ridge"
    seed: int = 0

    def __post_init__(self) -> None:
        whole("features", self.features, 1)
        whole("samples", self.samples, 32, 1_000_000)
        one_of("sampling", self.sampling, SAMPLINGS)
        one_of("selection", self.selection, SELECTIONS)
        one_of("surrogate", self.surrogate, SURROGATES)
        whole("seed", self.seed, 0)
        if self.boost != 0:
            between("boost", self.boost, 0, 1)
        if self.width is not None:
            between("width", self.width, 0)
