"""statsmodels' results. Their pickles do not say which version wrote them."""

from xai_desktop.engine.adapters.statsmodels_fit import Access, StatsmodelsFit
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.regressions import Unsupported, translated
from xai_desktop.files.models.records.record import OutsideMatrix
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved

_WRAPPED = "Regression Binary L1Binary Poisson L1Poisson GLM RLM Regularized"
_BARE = "OLS Regression Logit Probit GLM"  # as get_robustcov_results gives them


@rebuilds("statsmodels", " ".join(f"{name}ResultsWrapper" for name in _WRAPPED.split()))
@rebuilds("statsmodels", " ".join(f"{name}Results" for name in _BARE.split()))
def _results(saved: Saved) -> Estimator:
    access = Access(lambda record: record.state or {}, repr, saved.rebuilding.anything)
    try:
        return translated(StatsmodelsFit(saved.record, access))
    except Unsupported as error:
        raise OutsideMatrix("uses statsmodels with {error}", error=error) from error
