"""Anchors.

Ribeiro, Singh and Guestrin, "Anchors: High-Precision Model-Agnostic Explanations", AAAI 2018. The
search compares rules by KL-LUCB: Kaufmann and Kalyanakrishnan, "Information Complexity in Bandit
Subset Selection", COLT 2013.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import betaincinv

from xai_desktop.engine.agreement import agree, place_of
from xai_desktop.engine.anchors import AnchorSettings, stopped
from xai_desktop.engine.anchors.bounds import kl
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.case import Case
from xai_desktop.engine.method import Budget, Method, changed, distinct_variations, power_of_two
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Notice, Prediction, Result
from xai_desktop.engine.rules import AnchorResult, Clause, LooserRule, Rule
from xai_desktop.engine.steps import finish
from xai_desktop.engine.vocabulary import coverage_words
from xai_desktop.errors import XaiError
from xai_desktop.messages import ClassText, Message, Phrase
from xai_desktop.wording import cell_key, plain

_TYPICAL_SHARE = 0.1  # of its budget, that a search uses
_FRESH_DRAWS = (2000, 10_000)  # the fewest and the most that a saved rule is tested on
_FEWEST_DEAR = 200  # for a network
# A log-likelihood ratio that one look passes by chance once in 60 million. A search stops when
# its luck is good, but looks only some hundred times.
_BEYOND_CHANCE = 16.0


class Anchor(Method):
    result, settings = AnchorResult, AnchorSettings
    title, doing = ClassText("Anchor"), ClassText("Testing rules")
    terms = ("anchor", "precision", "coverage")
    order, takes_target, takes_rule = 20, False, True

    def run(self, case: Case, rule: Rule | None = None, **options: Any) -> Iterator[AnchorResult]:
        return case.anchor(**options) if rule is None else case.check(rule, **options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        draws = case.neighborhood.effort.anchor_draws
        most = distinct_variations(case)
        if affordable is None:
            return Budget(min(_TYPICAL_SHARE * draws, most))
        draws = power_of_two(2 * affordable, 2048, draws)
        return Budget(min(draws, most), {"budget": draws, "beam": 1 if draws < 20_000 else 2})

    def stopped(self, snapshot: Result) -> Result | None:
        return stopped(snapshot) if isinstance(snapshot, AnchorResult) and snapshot.draws else None

    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        """Tests the saved rule. Another search might well find another one."""
        assert isinstance(saved, AnchorResult)
        prediction, rule = case.predict(), _rule_in(case, saved.clauses)
        outcome = Outcome(case.model, prediction, saved.band)
        if cell_key(saved.target) != cell_key(prediction.label):
            yield changed("target", prediction.label, saved.target)
        elif rule is None or not outcome.kept(np.array([prediction.scores]))[0]:
            yield Message("rule", "the case does not meet “{rule}”.", rule=saved.text)
        else:
            yield from _certificate_faults(saved)
            yield from _precision_faults(case, saved, rule, outcome)
            yield from _coverage_faults(case, saved, rule, outcome)
            yield from _trade_off_faults(case, saved, outcome)

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, AnchorResult)
        verdict = Phrase("Certified") if result.certified else Phrase("Not certified")
        if result.certified and result.holds_on_real_rows is False:
            verdict = Phrase("NOT BORNE OUT BY REAL ROWS; certified on varied rows only")
        lines = [
            Phrase(
                "{verdict}: precision {precision:percent} on {draws:,} draws, at least "
                "{lower:percent_at_least} with {confidence:percent} confidence.",
                verdict=Phrase("Inputs in doubt") if result.doubtful else verdict,
                precision=result.precision,
                draws=result.draws,
                lower=result.precision_lower,
                confidence=1 - result.delta,
            ),
            Phrase(
                "Coverage: {share:percent} ({measure}).",
                share=result.coverage,
                measure=coverage_words(result.coverage_measure),
            ),
        ]
        if result.real_precision is not None:
            lines.append(
                Phrase(
                    "Real rows that meet it: {rows:,}; it holds for {share:percent} of them.",
                    rows=result.real_rows,
                    share=result.real_precision,
                )
            )
        if result.trade_off:
            lines.append(Phrase("What a lower precision would buy (measured, not certified):"))
        looser = [f"  {line}" for each in result.trade_off for line in _looser_lines(each)]
        return ["", result.text, *map(str, lines), *looser]


def _looser_lines(rule: LooserRule) -> tuple[str, str]:
    figures = Phrase(
        "Coverage {coverage:percent} at precision {precision:percent} ({lower:percent} to "
        "{upper:percent}); {real:percent} on {rows:,} real rows:",
        coverage=rule.coverage,
        precision=rule.precision,
        lower=rule.lower,
        upper=rule.upper,
        real=rule.real_precision,
        rows=rule.real_rows,
    )
    return figures.text, f"  {rule.text}"


def _rule_in(case: Case, clauses: Sequence[Clause]) -> Rule | None:
    """The saved rule in terms of the case's parts, if the case meets it."""
    parts, rule = {place_of(part): part for part in case.parts}, []
    for clause in clauses:
        part = parts.get(place_of(clause.part))
        if part is None or (part.columns and plain(part.value) != plain(clause.part.value)):
            return None
        rule.append(clause.condition._replace(part=part.index))
    return tuple(sorted(rule)) if all(map(case.neighborhood.holds, rule)) else None


def _certificate_faults(saved: AnchorResult) -> Iterator[Message]:
    """No sound test claims more from a tally than Clopper and Pearson's bound."""
    hits = round(saved.precision * saved.draws)
    most = float(betaincinv(hits, saved.draws - hits + 1, saved.delta)) if hits else 0.0
    if not saved.precision_lower <= most + 1e-6:
        yield Message(
            "precision_lower",
            "its draws show a precision of at least {most:percent_at_least}; the file says "
            "{lower:percent_at_least}.",
            most=most,
            lower=saved.precision_lower,
        )
    earned = saved.precision_lower >= saved.threshold and not saved.doubtful
    if saved.certified != earned:
        yield Message("certified", "whether it is certified does not follow from its figures.")


def _measured_again(
    case: Case, rule: Rule, outcome: Outcome, saved: AnchorResult | LooserRule, seed: int
) -> tuple[float, int, bool]:
    """Precision, its draws, and whether a likelihood-ratio test tells it from the saved one."""
    around = case.neighborhood
    fewest, most = _FRESH_DRAWS
    count = int(np.clip(4 * saved.draws, _FEWEST_DEAR if case.model.network else fewest, most))
    # No search is given this stream, so these draws played no part in choosing the rule.
    uniforms = np.random.default_rng([1, abs(seed)]).random((count, around.dimensions))
    scores = finish(Query(around).outputs(around.sample([rule], uniforms)))
    now = float(outcome.kept(scores).mean())
    pooled = (now * count + saved.precision * saved.draws) / (count + saved.draws)
    apart = count * kl(now, pooled) + saved.draws * kl(saved.precision, pooled) > _BEYOND_CHANCE
    return now, count, bool(apart)


def _trade_off_faults(case: Case, saved: AnchorResult, outcome: Outcome) -> Iterator[Message]:
    conditions = case.neighborhood.row_conditions
    for looser in saved.trade_off:
        if conditions is None or (rule := _rule_in(case, looser.clauses)) is None:
            yield Message("rule", "the case does not meet “{rule}”.", rule=looser.text)
            continue
        now, _, apart = _measured_again(case, rule, outcome, looser, saved.seed)
        if apart:
            yield changed("trade_off", now, looser.precision)
        if not agree(looser.coverage, conditions.coverage(rule)):
            yield changed("trade_off", conditions.coverage(rule), looser.coverage)


def _precision_faults(
    case: Case, saved: AnchorResult, rule: Rule, outcome: Outcome
) -> Iterator[Message]:
    now, count, apart = _measured_again(case, rule, outcome, saved, saved.seed)
    if apart:
        yield changed("precision", now, saved.precision)
    elif now < saved.precision_lower and count * kl(now, saved.precision_lower) > _BEYOND_CHANCE:
        yield Notice(
            "lucky-bound",
            "the rule holds for {now:percent} of fresh draws, which is below its saved bound. "
            "Chance does that to at most {delta:percent} of rules. Search again with another seed.",
            now=now,
            delta=saved.delta,
        )


def _coverage_faults(
    case: Case, saved: AnchorResult, rule: Rule, outcome: Outcome
) -> Iterator[Message]:
    around, now = case.neighborhood, dict[str, float | None]()
    try:
        now["coverage"] = finish(around.coverage(saved.settings.get("coverage"))).of(rule)
    except XaiError:
        yield Notice("no-gallery", "its coverage needs other pictures, so it was not checked.")
    if (rows := around.real_rows(rule)) is not None:
        kept = outcome.kept(finish(Query(around).outputs(rows))).mean() if len(rows) else None
        now |= {"real_rows": len(rows), "real_precision": kept}
    for name, value in now.items():
        then = getattr(saved, name)
        if then != value and (then is None or value is None or not agree(then, value)):
            yield changed(name, value, then)


METHOD = Anchor()
