"""The one front door to the engine, for the window, the command line and scripts."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, Literal

import pandas as pd

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.caching import cached_property
from xai_desktop.engine.case import Case, settings_from
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.counterfactuals.result import CounterfactualResult
from xai_desktop.engine.counterfactuals.steps import counterfactuals
from xai_desktop.engine.domains.base import InputDomain
from xai_desktop.engine.domains.image import ImageDomain
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.domains.text import TextDomain, as_texts
from xai_desktop.engine.evaluations import Evaluations
from xai_desktop.engine.feeding.pairing import paired
from xai_desktop.engine.gradients.cam import gradcam
from xai_desktop.engine.gradients.integrated import integrated_gradients
from xai_desktop.engine.gradients.result import GradCamResult, IntegratedGradientsResult
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.masked import MaskedNeighborhood
from xai_desktop.engine.overview.pick import PickResult, pick
from xai_desktop.engine.punctuation import with_punctuation
from xai_desktop.engine.results import LimeResult, ShapResult
from xai_desktop.engine.rules import AnchorResult, read_rule
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.many import ManyRows, ShapTable
from xai_desktop.engine.steps import last
from xai_desktop.engine.vocabulary import input_words
from xai_desktop.errors import XaiError

_DOMAINS: dict[str, Callable[[Model, Any], InputDomain]] = {
    "table": TableDomain,
    "text": TextDomain,
    "image": ImageDomain,
}


class Explainer:
    """Explains one model's predictions.

    Parameters
    ----------
    model : loaded model, fitted estimator or booster, or function
        A function takes a batch (a DataFrame, a list of strings, or a uint8 array of pictures
        × height × width × 3), and gives class probabilities or numbers.
    reference : DataFrame, or list of texts or pictures, optional
        What an instance is compared with, such as the training data. Columns are matched to the
        model's by name. Texts and pictures need one only for an anchor's coverage.
    kind : {"table", "text", "image"}
        What the model takes.
    classes : sequence, optional
        The labels of a function's classes, in its order. By default 0, 1, ….

    Raises
    ------
    XaiError
        From here and from every method, for a fault that the caller can put right.

    Notes
    -----
    The methods of one instance also take keywords that say how it is split into parts.
    For a text: `unit`, `repeats`, `punctuation`, `placeholder`, `phrases` and `opened`. For a
    picture: `segments`, `detail` and `fill`.

    It remembers what the model answered for its latest texts and pictures. A result's `model_rows`
    counts only new evaluations, and is all that this changes.

    Examples
    --------
    >>> explainer = Explainer(lambda texts: [text.count("good") for text in texts], kind="text")
    >>> explainer.shap("a good film").parts[0].name
    'good'
    """

    def __init__(
        self,
        model: Any,
        reference: Any = None,
        kind: str = "table",
        classes: Sequence[Any] | None = None,
    ) -> None:
        one_of("kind", kind, tuple(_DOMAINS))
        model = as_model(model)
        if _awaits_data(model) and isinstance(reference, pd.DataFrame) and not reference.empty:
            model = paired(model, reference)
        self.model = as_model(model, classes)
        self.kind = kind
        self._reference = reference
        self._evaluations = Evaluations(steady=bool(self.model.network))
        if self.model.kind not in (None, kind):
            raise XaiError(
                "This is a model for {takes} input, and it was given {other} input. Use "
                "kind=“{kind}”, or open another model.",
                kind=self.model.kind,
                takes=input_words(str(self.model.kind)),
                other=input_words(kind),
            )
        if reference is not None:
            _ = self.domain  # a wrong reference is reported now, not at the first explanation

    def shap(
        self,
        instance: Any,
        target: Any = None,
        units: str = "raw",
        background: int | Literal["all"] | pd.DataFrame = 100,
        mode: str = "interventional",
        algorithm: str = "auto",
        budget: int | None = None,
        seed: int = 0,
        **options: Any,
    ) -> ShapResult:
        """Shapley values: how each part moves the prediction away from the base.

        Parameters
        ----------
        instance : Series, dict, one-row DataFrame, str or picture
            What to explain.
        target : class label, optional
            The class to explain. By default, the predicted one.
        units : {"raw", "probability", "log-odds"}
            "raw" is the scale on which the model adds up: log-odds for a booster or a network.
            "log-odds" is for any other model that gives probabilities for texts or pictures.
        background : int, "all" or DataFrame
            How many reference rows to draw, all of them, or rows to use whole. For tables only.
            A sample's error is part of each `stderr`.
        mode : {"interventional", "path"}
            "path" compares with a tree model's training counts, in place of a background.
        algorithm : {"auto", "exact", "tree", "sampled"}
            "auto" samples only where no exact algorithm is fast enough.
        budget : int, optional
            The most coalitions to sample. Each costs one model row for each background row.
        seed : int
            The same seed gives the same result.
        **options
            `groups`: lists of columns that count as one. `versus`: another class; the values are
            then those of the target's output less that one's. See also `Explainer`.

        Returns
        -------
        ShapResult
            `base` and the `weight` of all `parts` add up to `prediction`, in the result's `units`.
            Unless it is `exact`, each part has a `stderr` in those units.

        References
        ----------
        Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions", NeurIPS 2017.

        Lundberg and others, "From local explanations to global understanding with explainable AI
        for trees", Nature Machine Intelligence 2, 2020.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 10 * table["rooms"] + table["baths"], rows)
        >>> result = explainer.shap({"rooms": 5, "baths": 1})
        >>> result.base, [(part.name, part.weight) for part in result.parts]
        (32.0, [('rooms', 20.0), ('baths', -1.0)])
        """
        explainer = self._with_reference(background, instance if mode == "path" else None)
        shaping, options = explainer._sorted(options)
        if isinstance(explainer.domain, TableDomain):
            shaping["background"] = background  # it may hold categories that the reference lacks
        case = explainer.case(instance, **shaping)
        options |= {"units": units, "background": background, "mode": mode, "budget": budget}
        return last(case.shap(target, algorithm=algorithm, seed=seed, **options))

    def lime(
        self,
        instance: Any,
        target: Any = None,
        features: int = 10,
        samples: int | None = None,
        seed: int = 0,
        **options: Any,
    ) -> LimeResult:
        """The weights of a simple model that imitates the real one near the instance.

        Parameters
        ----------
        instance : Series, dict, one-row DataFrame, str or picture
            What to explain.
        target : class label, optional
            The class to explain. By default, the predicted one.
        features : int
            How many parts the simple model may use.
        samples : int, optional
            How many varied inputs the model is asked about. The default depends on their kind.
        seed : int
            The same seed gives the same result.
        **options
            `sampling`, `boost`, `distance` and `width` say which inputs are near; `selection` and
            `surrogate`, what is fitted to them. `units="log-odds"` suits a text or picture of
            which the model is nearly sure. See also `Explainer`.

        Returns
        -------
        LimeResult
            Each part's `weight` and `stderr` are by default in the units of the model's score: a
            probability, a margin or the predicted value. `r2` is measured on samples that were
            not fitted.

        References
        ----------
        Ribeiro, Singh and Guestrin, "'Why Should I Trust You?': Explaining the Predictions of Any
        Classifier", KDD 2016.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 10 * table["rooms"] + table["baths"], rows)
        >>> [part.name for part in explainer.lime(rows.iloc[3], features=1).parts]
        ['rooms']
        """
        shaping, options = self._sorted(options)
        case = self.case(instance, **shaping)
        return last(case.lime(target, features=features, samples=samples, seed=seed, **options))

    def anchor(
        self,
        instance: Any,
        threshold: float = 0.95,
        delta: float = 0.05,
        seed: int = 0,
        *,
        rule: Sequence[Mapping[str, Any]] | None = None,
        **options: Any,
    ) -> AnchorResult:
        """The widest rule found that keeps the prediction; or the test of a given `rule`.

        Parameters
        ----------
        instance : Series, dict, one-row DataFrame, str or picture
            What to explain.
        threshold : float
            The share of varied inputs, from 0 to 1, for which the rule must keep the prediction.
        delta : float
            The largest chance of certifying a rule that falls short of that.
        seed : int
            The same seed gives the same result.
        rule : list of dict, optional
            A rule to test, written like a result's `rule`.
        **options
            `beam`: rules kept in each round. `budget`: the most model rows. `band`: how far a
            predicted number may move either way, in its own units. `coverage`: how that is
            measured for a picture. See also `Explainer`.

        Returns
        -------
        AnchorResult
            The `rule`, whether it is `certified`, and its `precision` and `coverage`, from 0 to 1.

        References
        ----------
        Ribeiro, Singh and Guestrin, "Anchors: High-Precision Model-Agnostic Explanations",
        AAAI 2018.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 100.0 * (table["baths"] > 2), rows)
        >>> result = explainer.anchor(rows.iloc[3], band=10)
        >>> [condition["name"] for condition in result.rule], result.certified, result.coverage
        (['baths'], True, 0.5)
        """
        shaping, options = self._sorted(options)
        case = self.case(instance, **shaping)
        options |= {"threshold": threshold, "delta": delta, "seed": seed}
        if rule is None:
            return last(case.anchor(**options))
        return last(case.check(read_rule(rule, case.parts), **options))

    def counterfactual(
        self,
        instance: Any,
        target: Any = None,
        locked: Sequence[str] = (),
        count: int = 3,
        seed: int = 0,
        **options: Any,
    ) -> CounterfactualResult:
        """The smallest changes found that give another prediction.

        Parameters
        ----------
        instance : Series, dict, one-row DataFrame or str
            What to change. A text is changed by removing words.
        target : class label or (low, high), optional
            The class to reach; by default any other. For a predicted number, the range to reach,
            with None for an open end; by default half a standard deviation toward the middle.
        locked : list of str
            Columns, or words, that must stay as they are.
        count : int
            The most options to give. Each changes other columns.
        seed : int
            The same seed gives the same result.
        **options
            `budget`: about how many model rows the search may use. `groups`: lists of columns
            that change together. See also `Explainer`.

        Returns
        -------
        CounterfactualResult
            `options`, the fewest changes first. Each has `changes`, by column, and the model's own
            `prediction` for them: a class, with its `score`, or a number. If there is none, a
            notice says why.

        References
        ----------
        Wachter, Mittelstadt and Russell, "Counterfactual Explanations without Opening the Black
        Box", Harvard Journal of Law & Technology 31, 2018.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 10 * table["rooms"] + table["baths"], rows)
        >>> option = explainer.counterfactual(rows.iloc[0], target=(30, 40)).options[0]
        >>> option.changes, option.prediction
        ({'rooms': 3}, 31.0)
        """
        shaping, options = self._sorted(options)
        options |= {"reach": target, "locked": locked, "count": count, "seed": seed}
        return last(counterfactuals(self.case(instance, **shaping), **options))

    def gradcam(self, instance: Any, target: Any = None, **options: Any) -> GradCamResult:
        """Grad-CAM: where in a picture a network finds signs of a class, from one pass.

        It does not say what hiding a region would do, as `lime` and `shap` do.

        Parameters
        ----------
        instance : picture
            What to explain. The model must be a network from `load_model` that has gradients.
        target : class label, optional
            The class to explain. By default, the predicted one.
        **options
            How the picture is split into regions. See `Explainer`.

        Returns
        -------
        GradCamResult
            `heat` is the map, and each part's `weight` the heat inside that region, in the units of
            the class's logit. None is negative, and what the model crops away has none.

        References
        ----------
        Selvaraju and others, "Grad-CAM: Visual Explanations from Deep Networks via Gradient-based
        Localization", ICCV 2017.

        Examples
        --------
        >>> from xai_desktop import load_model, read_image
        >>> explainer = Explainer(load_model("resnet-50"), kind="image")  # doctest: +SKIP
        >>> result = explainer.gradcam(photo := read_image("cat.jpg"))  # doctest: +SKIP
        >>> heat = result.heat.spread(photo.shape)  # doctest: +SKIP

        A function has no gradients:

        >>> import numpy as np
        >>> brightness = Explainer(lambda pictures: pictures.mean(axis=(1, 2, 3)), kind="image")
        >>> brightness.gradcam(np.zeros((8, 8, 3), np.uint8), segments="grid")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        xai_desktop.errors.XaiError: Grad-CAM needs the gradients ...
        """
        shaping, options = self._sorted(options)
        return last(gradcam(self.case(instance, **shaping), target, **options))

    def integrated_gradients(
        self, instance: Any, target: Any = None, **options: Any
    ) -> IntegratedGradientsResult:
        """What each part adds to a network's output as all of them fade in from a baseline.

        It does not say what hiding a part would do, as `lime` and `shap` do. A picture's baseline
        is its `fill`. A text's has the padding token in place of each token of its parts.

        Parameters
        ----------
        instance : str or picture
            What to explain. The model must be a network from `load_model` that has gradients.
        target : class label, optional
            The class to explain. By default, the predicted one.
        **options
            `steps`: the most points at which the gradient is read. See also `Explainer`.

        Returns
        -------
        IntegratedGradientsResult
            `base` and the `weight` of all `parts` add up to `prediction`, but for the `gap`. They
            are in the result's `units`, a classifier's log-odds. Each part's `stderr` is the error
            of integrating in so many `steps`. For a picture, `heat` is the map.

        References
        ----------
        Sundararajan, Taly and Yan, "Axiomatic Attribution for Deep Networks", ICML 2017.

        Examples
        --------
        >>> from xai_desktop import load_model
        >>> explainer = Explainer(load_model("distilbert-sst-2"), kind="text")  # doctest: +SKIP
        >>> explainer.integrated_gradients("a good film").parts[0].name  # doctest: +SKIP
        'good'

        A function has no gradients:

        >>> length = Explainer(lambda texts: [len(text) for text in texts], kind="text")
        >>> length.integrated_gradients("a good film")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        xai_desktop.errors.XaiError: Integrated Gradients needs the gradients ...
        """
        shaping, options = self._sorted(options)
        return last(integrated_gradients(self.case(instance, **shaping), target, **options))

    def shap_table(self, rows: pd.DataFrame, target: Any = None, **options: Any) -> ShapTable:
        """Shapley values of every row, for one class.

        Parameters
        ----------
        rows : DataFrame
            The rows to explain.
        target : class label, optional
            By default the second of two classes, or else the one predicted most often.
        **options
            The keywords of `shap`.

        Returns
        -------
        ShapTable
            `values` and `stderr` (None if exact) are DataFrames, and `base` a float, in the units
            that `shap` uses. A row that the model cannot score has NaN.

        References
        ----------
        Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions", NeurIPS 2017.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 10 * table["rooms"] + table["baths"], rows)
        >>> explainer.shap_table(rows).values["rooms"].tolist()
        [-20.0, -10.0, 0.0, 30.0]
        """
        return self.many_rows(rows, target, False, **options).collect()

    def interactions(self, rows: pd.DataFrame, target: Any = None, **options: Any) -> ShapTable:
        """Shapley interaction values of every row, for one class.

        Parameters
        ----------
        rows : DataFrame
            The rows to explain.
        target : class label, optional
            By default the second of two classes, or else the one predicted most often.
        **options
            The keywords of `shap`.

        Returns
        -------
        ShapTable
            `values` is an array, rows × columns × columns, in the units that `shap` uses. A pair's
            effect lies in halves on both sides of the diagonal.

        References
        ----------
        Lundberg, Erion and Lee, "Consistent Individualized Feature Attribution for Tree
        Ensembles", arXiv:1802.03888, 2018.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: table["rooms"] * table["baths"], rows)
        >>> explainer.interactions(rows).values[:, 0, 1].tolist()
        [1.75, 1.25, 0.75, 2.25]
        """
        return self.many_rows(rows, target, True, **options).collect()

    def pick(self, rows: Any, count: int = 5, seed: int = 0, **options: Any) -> PickResult:
        """SP-LIME: the few rows or texts that together cover most of the model's behaviour.

        Parameters
        ----------
        rows : DataFrame or list of str
            What to pick from.
        count : int
            The most to pick.
        seed : int
            The same seed gives the same result.
        **options
            The keywords of `lime`.

        Returns
        -------
        PickResult
            `rows` holds positions in `rows`, and `coverage` the share of all importance that
            their explanations cover, from 0 to 1.

        References
        ----------
        Ribeiro, Singh and Guestrin, "'Why Should I Trust You?': Explaining the Predictions of Any
        Classifier", KDD 2016, section 4.

        Examples
        --------
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"rooms": [1, 2, 3, 6], "baths": [1, 1, 3, 3]})
        >>> explainer = Explainer(lambda table: 10 * table["rooms"] + table["baths"], rows)
        >>> rows.iloc[explainer.pick(rows, count=2, samples=256).rows].shape
        (2, 2)
        """
        if self.kind == "image":
            raise XaiError("Pictures share no parts, so SP-LIME can pick rows and texts only.")
        if self.kind == "text":
            instances: Sequence[Any] = as_texts(rows)
        else:
            instances = self.table_domain.select(rows).to_dict("records")
        shaping, rest = self._sorted(options)
        return pick(partial(self.case, **shaping), instances, count, seed, **rest)

    # The rest is internal: the window and the command line use it to stream results.

    @cached_property
    def domain(self) -> InputDomain:
        return _DOMAINS[self.kind](self.model, self._reference)

    @property
    def table_domain(self) -> TableDomain:
        if not isinstance(self.domain, TableDomain):
            raise XaiError("Many rows at once can be explained for tables only.")
        return self.domain

    def with_model(self, model: Model) -> "Explainer":
        """For a copy of the model that gives the same scores. Nothing is worked out again."""
        twin = copy(self)
        twin.domain = copy(self.domain)
        twin.model = twin.domain.model = model
        return twin

    def case(self, instance: Any, **options: Any) -> Case:
        given = {name: value for name, value in options.items() if value is not None}
        neighborhood = self.domain.neighborhood(instance, **given)
        if isinstance(neighborhood, MaskedNeighborhood):
            neighborhood.evaluations = self._evaluations
        return with_punctuation(Case(neighborhood))

    def many_rows(
        self, rows: pd.DataFrame, target: Any = None, pairs: bool = False, **options: Any
    ) -> ManyRows:
        groups = options.pop("groups", None)
        settings = settings_from(ShapSettings, options)
        spare = rows if settings.mode == "path" else None
        domain = self._with_reference(settings.background, spare).table_domain
        return ManyRows(domain, rows, target, settings, groups, pairs)

    def _sorted(self, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keywords that shape an instance's parts, and the method's own."""
        shaping = {name: options[name] for name in self.domain.options if name in options}
        return shaping, {name: value for name, value in options.items() if name not in shaping}

    def _with_reference(self, background: Any, rows: Any) -> "Explainer":
        """SHAP needs no reference if it has a background, or in path mode any rows at all."""
        if self.kind != "table" or self._reference is not None:
            return self
        if isinstance(rows, pd.Series | Mapping):
            rows = pd.DataFrame([dict(rows)])
        return Explainer(self.model, background if isinstance(background, pd.DataFrame) else rows)


def _awaits_data(model: Model) -> bool:
    """Whether it was loaded with companions, whose place only a table can settle."""
    useful = any(each.role != "other" for each in model.companions)
    return useful and model.feeding is None and model.kind != "text"
