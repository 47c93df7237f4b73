"""One model, policy and basis: the same decision for the same application, on every run."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.catalogue import in_english
from xai_desktop.engine.case import Case
from xai_desktop.engine.feeding.scoring import tried_scores
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.results import Notice, ShapResult
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.background import Rows, affordable_background_steps
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.conventions import FileConventions
from xai_desktop.lending.decision import Decision, Option, Reason
from xai_desktop.lending.gaps import InformationRequest, optional_request, required_request
from xai_desktop.lending.inputs import input_faults
from xai_desktop.lending.options import OptionSearch
from xai_desktop.lending.outcomes import Ruling, verdict_of
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.reasons import Grounds, model_notices, rule_reasons, weight_notices
from xai_desktop.lending.submission import Submission
from xai_desktop.lending.terms import Terms
from xai_desktop.messages import joined

_COALITIONS = 512  # for a black box; never fitted to the machine's speed


class UndecidableError(XaiError):
    """This application has a value that is not valid, or that the model cannot score."""


@dataclass(frozen=True)
class Trial:
    """A what-if. It is no `Decision`, so no letter or record can be made from it."""

    option: Option
    approved: bool


class Decider:
    def __init__(
        self,
        model: Model,
        policy: Policy,
        comparison: ComparisonGroup,
        conventions: FileConventions | None = None,
    ) -> None:
        self.model, self.policy, self.comparison = model, policy, comparison
        self.conventions = conventions or FileConventions()
        self.terms = Terms(policy, comparison.schema)
        # Its own explainer, which waits for the fast path: the window's may not have it yet.
        self.explainer_for = lru_cache(maxsize=1)(self._explainer)

    def application(self, inputs: Mapping[str, Any]) -> "Application":
        """Raises `UndecidableError` if the model cannot score it, even if it is incomplete."""
        application = Application(self, inputs)
        if application.failure:
            raise application.failure
        return application

    def judge(self, applicant: Applicant) -> tuple["Application | None", Ruling, tuple[str, ...]]:
        """The outcome alone, quickly; and the columns that an incomplete application lacks."""
        its = self._admitted(applicant)
        missing = tuple(its.facts[at].name for at in its.needed)
        return None if its.failure else its, its.ruling(applicant), missing

    def verdict(self, applicant: Applicant) -> Ruling:
        return self.judge(applicant)[1]

    def assess(
        self, applicant: Applicant, options: bool = True
    ) -> Work[tuple["Application | None", Decision]]:
        """Without `options`, it skips the searches for changes and for gaps that could approve."""
        its = self._admitted(applicant)
        return None if its.failure else its, (yield from its.decide(options, applicant))

    def case(self, inputs: Mapping[str, Any]) -> tuple[Case, pd.DataFrame]:
        """With the policy's groups joined; and the rows that it is compared with."""
        names = self.comparison.schema.names
        explainer, background = self.explainer_for(
            *(inputs[names[at]] for at in self.comparison.withheld)
        )
        groups = [[names[at] for at in group] for group in self.terms.groups.values()]
        return explainer.case(inputs, groups=groups), background

    @property
    def options(self) -> dict[str, Any]:
        """Those of Shapley values that the policy and the model settle."""
        return {
            # With more than two classes, one class's margin says little about its probability.
            "units": "raw" if len(self.model.classes or ()) == 2 else "probability",
            "budget": max(_COALITIONS, 12 * len(self.comparison.schema.columns)),
        }

    def affordable_rows(self, anyone: Mapping[str, Any]) -> Work[Rows]:
        around, target = self.case(anyone)[0].neighborhood, self.policy.adverse_class
        return affordable_background_steps(around, target=target, **self.options)

    def _admitted(self, applicant: Applicant) -> "Application":
        if faults := input_faults(self, applicant.inputs):
            raise UndecidableError(joined(*faults.values()))
        return Application(self, applicant.inputs)

    def _explainer(self, *withheld: Any) -> tuple[Explainer, pd.DataFrame]:
        background, reference = self.comparison.tables(withheld)
        return Explainer(self.model, reference), background


class Application:
    """One applicant's values under a decider."""

    @in_english()
    def __init__(self, decider: Decider, inputs: Mapping[str, Any]) -> None:
        self._decider, self.policy = decider, decider.policy
        self._case, self._background = decider.case(inputs)
        around = self._case.neighborhood
        assert isinstance(around, TableNeighborhood)
        self._given = given = Submission(around, decider.terms, decider.comparison)
        self.facts = given.facts
        self.failure = self._failure()  # why the model cannot score it while it is incomplete
        self.needed = self._needed() if given.is_incomplete and not given.rules else []

    @property
    def score(self) -> float:
        return self._case.predict().scores[self._given.adverse]

    @property
    def denied_by(self) -> list[str]:
        """The column of each of the policy's denial rules that is a reason."""
        return [self.facts[at].name for at, _ in self._given.rules]

    def weights(self, seed: int, algorithm: str = "auto") -> Iterator[ShapResult]:
        decider = self._decider
        settings = ShapSettings(
            background=self._background, algorithm=algorithm, seed=seed, **decider.options
        )
        return self._case.shap_among(decider.comparison.among, self.policy.adverse_class, settings)

    def ruling(self, applicant: Applicant) -> Ruling:
        """`applicant` gives what the lender's own system has said."""
        return verdict_of(
            self.policy,
            None if self.failure else self.score,
            denied=bool(self._given.rules),
            incomplete=self._given.is_incomplete,
            system_score=applicant.system_score,
            system_decision=applicant.system_decision,
        )

    def decide(self, search: bool = True, applicant: Applicant | None = None) -> Work[Decision]:
        """In English, since it is signed and compared. `for_screen` gives the words to show."""
        steps = self._deciding(search, applicant or Applicant(inputs={}))
        while True:
            with in_english():  # between steps, the thread does other work
                try:
                    step = next(steps)
                except StopIteration as end:
                    return end.value
            yield step

    def _deciding(self, search: bool, applicant: Applicant) -> Work[Decision]:
        given = self._given
        ruling, request = self.ruling(applicant), InformationRequest()
        options: tuple[Option, ...] = ()
        strengths: tuple[Reason, ...] = ()
        if given.is_incomplete:  # the model's weights would rest on values that nobody gave
            reasons, notices = rule_reasons(given)
            units, exact = self._decider.options["units"], True
            remarks = model_notices(self._case.neighborhood.notices)
            if self.needed:
                request = yield from required_request(given, self.needed, search)
        else:
            for shap in self.weights(self.policy.seed):  # noqa: B007
                yield None
            grounds = Grounds(given, shap)
            reasons, notices = grounds.reasons(ruling.by_score)
            strengths = grounds.strengths(reasons)
            units, exact, remarks = shap.units, shap.exact, weight_notices(shap)
            if search and ruling.ours != "approved":
                options = yield from self._search.run()
                request = yield from optional_request(given)
                notices += [] if options or request.could_approve else [self._no_options()]
        return Decision(
            decision=ruling.outcome,
            score=None if self.failure else self.score,
            cutoff=self.policy.cutoff,
            reasons=reasons,
            options=options,
            strengths=strengths,
            data=self.facts,
            units=units,
            exact=exact,
            notices=(
                *filter(None, [ruling.disagreement]),
                *given.unusual_values(self._case.neighborhood.notices),
                *request.notices,
                *notices,
                *remarks,
                *given.notices(given.gaps if self.failure else self.needed),
            ),
            tier=ruling.tier,
            missing=request.missing,
            could_approve=request.could_approve,
            system_score=applicant.system_score,
            system_decision=applicant.system_decision,
        )

    def choices(self) -> dict[str, list[tuple[Any, str]]]:
        """For each column that may change: its allowed values in order, each with its wording."""
        return self._search.choices()

    def try_out(self, chosen: Mapping[str, Any], settled: Collection[str] = ()) -> Trial:
        """What the model itself says with these values, and the linked ones that follow.

        The formulas of the `settled` columns have run already, and do not run again.
        """
        return Trial(*self._search.try_out(chosen, settled))

    @cached_property
    def _search(self) -> OptionSearch:
        return OptionSearch(self._given)

    def _no_options(self) -> Notice:
        if self._search.actionable:
            return Notice(
                "no-options", "The policy finds no change that approves this application."
            )
        return Notice("no-options", "The policy allows no change to this application.")

    def _failure(self) -> UndecidableError | None:
        """Names the gaps if they are what the model fails on: its own message names none."""
        given = self._given
        try:
            self._case.predict()
        except XaiError as error:
            if type(error) is not XaiError:  # its process has stopped
                raise
            if not (given.gaps and self._can_score_without([])):
                # This raises if the fault is not the applicant's.
                self._decider.model.scores(self._background.head(1))
                raise UndecidableError(error.message) from error
            failure = UndecidableError(
                "This model cannot decide while a value is missing. Fill in {gaps:quoted}.",
                gaps=[self.facts[at].label for at in given.gaps],
            )
            if not given.is_incomplete:
                raise failure from error
            return failure
        return None

    def _needed(self) -> list[int]:
        """The required gaps, those that a rule declines, and those that the model fails on."""
        given = self._given
        return [
            at
            for at in given.gaps
            if given.terms.features[at].required
            or at in given.denying_gaps
            or (self.failure and not self._can_score_without([at]))
        ]

    def _can_score_without(self, blank: list[int]) -> bool:
        """With the other gaps filled in."""
        given = self._given
        cells = np.where(np.isnan(given.origin), given.comparison.background[:1], given.origin)
        cells[:, blank] = np.nan
        return tried_scores(self._decider.model, given.schema.decode(cells)) is not None
