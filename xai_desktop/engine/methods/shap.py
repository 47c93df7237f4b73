"""Shapley values.

Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions", NeurIPS 2017. For trees:
Lundberg and others, "From local explanations to global understanding with explainable AI for
trees", Nature Machine Intelligence 2, 2020.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xai_desktop.engine.agreement import BEYOND_SHAPLEY_CHANCE, Measurement
from xai_desktop.engine.case import Case
from xai_desktop.engine.checks import whole
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.direction import isolate
from xai_desktop.engine.method import (
    Budget,
    Method,
    changed,
    power_of_two,
    unless_sum,
    weight_lines,
)
from xai_desktop.engine.results import Attribution, Prediction, Result, ShapResult
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.background import rows_of_a_sum
from xai_desktop.engine.shapley.sampled import least_budget
from xai_desktop.engine.steps import finish
from xai_desktop.engine.summary import sample_words, summarise
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import ClassText, Message, Phrase, tr
from xai_desktop.wording import series

_FEWEST_ROWS = 20


class Shap(Method):
    result, settings = ShapResult, ShapSettings
    title, doing = "SHAP", ClassText("Computing Shapley values")
    terms = ("shap", "background")
    order, immediate, tolerance = 10, True, BEYOND_SHAPLEY_CHANCE

    def run(self, case: Case, **options: Any) -> Iterator[ShapResult]:
        return case.shap(**options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        around = case.neighborhood
        players, most = len(case.parts), around.effort.coalitions
        copies = 1 if around.masked else ShapSettings.background
        coalitions, least = min(2**players, most), least_budget(players)
        if affordable is None:
            return Budget(coalitions * copies)
        if rows := finish(rows_of_a_sum(around, affordable)):
            return Budget(rows)
        if copies > 1:
            # Few background rows cost more accuracy than few coalitions do, so they are cut last.
            copies = min(copies, max(int(affordable / min(coalitions, 2 * least)), _FEWEST_ROWS))
        least = least if copies == _FEWEST_ROWS else 2 * least
        budget = power_of_two(affordable / copies, least, max(most, least))
        options = {"budget": budget} | ({"background": copies} if copies > 1 else {})
        return Budget(min(budget, 2**players) * copies, options)

    def applicable(self, options: Mapping[str, Any], cases: frozenset[str]) -> dict[str, Any]:
        versus = {"versus": options["versus"]} if "versus" in options else {}
        return super().applicable(options, cases) | versus

    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        assert isinstance(saved, ShapResult)
        yield from super().verify(case, saved)
        yield from unless_sum([saved.base, *(p.weight for p in saved.parts)], saved.prediction)
        if group := saved.comparison:
            drawn = self.options_of(saved)["comparison"].size
            if drawn != saved.background_rows:
                yield changed("background_rows", drawn, saved.background_rows)
            if group.size != saved.reference_rows:
                yield changed("reference_rows", group.size, saved.reference_rows)

    def options_of(self, saved: Result) -> dict[str, Any]:
        assert isinstance(saved, ShapResult)
        options = super().options_of(saved)
        if saved.algorithm == "sampled" and not saved.exact:
            # Trees may answer now, but only sampling shows how far a sample may stray.
            options["algorithm"] = "sampled"
            if isinstance(budget := options.get("budget"), int) and not saved.reference_rows:
                # A network's may have settled on fewer coalitions than one can ask for.
                options["budget"] = max(budget, least_budget(len(saved.parts)))
        if saved.units == "probability":  # in older files, a network's raw units too
            options["units"] = "probability"
        if saved.versus is not None:
            options["versus"] = saved.versus
        if group := saved.comparison:  # the very rows, whatever seed the coalitions get
            rows = options.get("background", "all")
            whole("background", rows := len(group.positions) if rows == "all" else rows, 1)
            whole("seed", saved.seed, 0)
            options |= {"comparison": group.drawn(rows, saved.seed), "background": "all"}
        return options

    def heading(self, result: Attribution) -> str:
        assert isinstance(result, ShapResult)
        if result.versus is None:
            return super().heading(result)
        return Phrase(
            "{title} for “{target:cell}” rather than “{versus:cell}”, in {units}",
            title=self.title,
            target=result.called(result.target),
            versus=result.called(result.versus),
            units=units_words(result.units),
        ).text

    def figures(self, result: Attribution) -> dict[str, Measurement]:
        return {"base": Measurement(result.base)}

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, ShapResult)
        unsampled = Phrase("exact") if result.exact else Phrase("inputs in doubt")
        if result.of_unmeasured_sample and result.exact:
            unsampled = Phrase("exact for this background")
        how = [
            Phrase("estimated") if result.estimated else unsampled,
            Phrase("algorithm {name}", name=result.algorithm_name),
            tr("path", context="SHAP's mode") if result.mode == "path" else game_name(result),
        ]
        if result.of_sample:
            how.append(sample_words(result))
        elif result.background_rows:
            how.append(Phrase("{rows:,} background rows", rows=result.background_rows))
        how += filter(None, [group_words(result)])
        ends = Phrase(
            "From the base {base:number} to {end:number}:", base=result.base, end=result.prediction
        )
        heading = f"{self.heading(result)} ({series(how)})"
        return [summarise(prediction, result), "", heading, ends.text, *weight_lines(result)]

    def how(self, result: Result) -> Iterator[tuple[str, str]]:
        assert isinstance(result, ShapResult)
        if group := group_words(result):
            yield Phrase("Comparison group").text, shown_filter(group.text)
        yield Phrase("Background").text, base_name(result)
        if caveat := sample_caveat(result):
            yield Phrase("Sample").text, caveat.text
        yield from super().how(result)

    def particulars(self, result: Result) -> list[str]:
        assert isinstance(result, ShapResult)
        units, *rest = super().particulars(result)
        way = Phrase("{game}, {name} algorithm", game=game_name(result), name=result.algorithm_name)
        return [units, way.text, *rest]


def base_name(result: ShapResult) -> str:
    if result.of_sample:
        return Phrase(
            ("{count:,} row of {total:,}", "Average of {count:,} of {total:,} rows"),
            count=result.background_rows,
            total=result.reference_rows,
        ).text
    if rows := result.background_rows:
        return Phrase(("Background row", "Average of {count:,} rows"), count=rows).text
    path = result.mode == "path"
    return (Phrase("Training average") if path else Phrase("With every part hidden")).text


def group_words(result: ShapResult) -> Message | None:
    if not (group := result.comparison):
        return None
    return Phrase(
        ("{count:,} row where {filter}", "{count:,} rows where {filter}"),
        count=group.size,
        filter=isolate(shown_filter(group.text)),
    )


def sample_caveat(result: ShapResult) -> Message | None:
    if result.of_sample:
        return Phrase(
            "Compared with {sample}. The intervals include the error of that.",
            sample=sample_words(result),
        )
    if result.of_unmeasured_sample:
        return Phrase(
            "Compared with {rows:,} rows drawn from the data. This file does not say how far other "
            "rows would move the values.",
            rows=result.background_rows,
        )
    return None


def game_name(result: ShapResult) -> str:
    return tr("path-dependent") if result.mode == "path" else tr("interventional")


METHOD = Shap()
