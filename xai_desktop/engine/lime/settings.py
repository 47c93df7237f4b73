"""What a user can set about LIME."""

from dataclasses import MISSING, dataclass

from xai_desktop.engine.checks import between, one_of, whole
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.table_perturbation import ROW_DISTANCES
from xai_desktop.engine.neighborhoods.text import TEXT_DISTANCES
from xai_desktop.engine.results import Units
from xai_desktop.engine.settings import ALL_KINDS, TABLES, Choice, Number, seed_setting, setting
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

SAMPLINGS = {
    "reference": Phrase("From the data"),
    "around-instance": Phrase("Around this case"),
    "around-mean": Phrase("Around the mean"),
}
SELECTIONS = {
    "auto": Phrase("Automatic"),
    "forward": Phrase("Forward selection"),
    "highest": Phrase("Highest weights"),
    "lasso": Phrase("LASSO path"),
    "none": Phrase("Keeping all"),
}
SURROGATES = {
    "ridge": Phrase("Ridge regression"),
    "least-squares": Phrase("Least squares"),
    "tree": Phrase("Small tree"),
}
_UNITS = {
    "auto": Phrase("Automatic"),
    "probability": Phrase("Probability"),
    "log-odds": Phrase("Log-odds"),
}

_SCALE = Phrase("For a text or picture. Log-odds still move where the model is nearly sure.")
_FEATURES = Phrase("How many parts the simple model may use.")
_SAMPLES = Phrase("How many varied inputs the model is asked about. More give narrower error bars.")
_SAMPLING = Phrase("Where the varied values of numeric columns come from.")
_BOOST = Phrase("The extra chance that a sample keeps this case's own category.")
_DISTANCE = Phrase("How closeness to this case is measured.")
_WIDTH = Phrase("How far “near” reaches. A smaller width gives a more local explanation.")
_SELECTION = Phrase("How the parts to keep are picked.")
_SURROGATE = Phrase("What is fitted to the model's answers near this case.")


@dataclass(frozen=True, kw_only=True)
class LimeSettings:
    features: int = setting(10, Number(Phrase("Parts to keep"), _FEATURES, 1, 1000), flag=True)
    samples: int = setting(
        MISSING, Number(Phrase("Samples"), _SAMPLES, 32, 1_000_000, 1000), flag=True
    )
    sampling: str = setting(
        "reference", Choice(Phrase("Draw numbers"), _SAMPLING, SAMPLINGS, cases=TABLES)
    )
    boost: float = setting(
        0.0, Number(Phrase("Keep categories"), _BOOST, 0, 0.99, 0.1, is_share=True, cases=TABLES)
    )
    distance: str | None = setting(
        None,
        Choice(Phrase("Distance"), _DISTANCE, ROW_DISTANCES, cases=TABLES),
        Choice(Phrase("Distance"), _DISTANCE, TEXT_DISTANCES, cases=frozenset({"text"})),
    )
    width: float | None = setting(None, Number(Phrase("Kernel width"), _WIDTH, 0.01, 1000, 0.25, 2))
    selection: str = setting("auto", Choice(Phrase("Choose parts by"), _SELECTION, SELECTIONS))
    surrogate: str = setting("ridge", Choice(Phrase("Simple model"), _SURROGATE, SURROGATES))
    units: str = setting(
        "auto", Choice(Phrase("Units"), _SCALE, _UNITS, cases=ALL_KINDS - TABLES), flag=True
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        whole("features", self.features, 1)
        whole("samples", self.samples, 32, 1_000_000)
        one_of("sampling", self.sampling, SAMPLINGS)
        one_of("selection", self.selection, SELECTIONS)
        one_of("surrogate", self.surrogate, SURROGATES)
        one_of("units", self.units, _UNITS)
        whole("seed", self.seed, 0)
        if self.boost != 0:
            between("boost", self.boost, 0, 1)
        if self.width is not None:
            between("width", self.width, 0)

    @property
    def penalty(self) -> float:
        return 1.0 if self.surrogate == "ridge" else 0.0

    def units_of(self, model: Model) -> Units:
        if self.units == "auto":
            return model.units
        if model.units != "probability":
            raise XaiError("This model gives no probabilities, so LIME's units cannot be chosen.")
        return "log-odds" if self.units == "log-odds" else "probability"
