"""Other draws. The class's own is checked in the window, by tests/ui/lessons."""

import pytest

from tests.lessons import claims
from xai_desktop.engine.steps import last
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider
from xai_desktop.lessons.texts import Library, placeholders

STEPS = [
    pytest.param(lesson, step, id=f"{lesson}-{step.name}")
    for lesson in LESSONS
    for step in steps_of(lesson)
]


def scenes_of(lesson, step, seed):
    lab = Lab(seed, Library().lesson(lesson).labels)
    return lambda **values: last(step.scenes(lab, {**step.start, **values}))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3, 77, 512, 4242, 9999])
@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_the_takeaway_is_true_on_a_new_draw(lesson, step, seed):
    at = scenes_of(lesson, step, seed)
    getattr(claims, f"{lesson}_{step.name}")(at, at(**step.end))


@pytest.mark.slow
@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_every_stop_of_every_control_has_a_takeaway_and_the_same_panels(lesson, step):
    at, text = scenes_of(lesson, step, 1), Library().lesson(lesson).steps[step.name]
    moves = list(step.tour)
    for control in step.controls:
        if isinstance(control, Slider | ChoiceControl):
            stops = control.stops if isinstance(control, Slider) else control.options
            moves += [{control.name: stop} for stop in stops]
    for scene in (at(**move) for move in moves):
        assert scene.outcome in text.takeaway
        assert placeholders(*text.takeaway.values()) <= set(scene.facts)
        assert list(map(type, scene.panels)) == list(map(type, at().panels))


@pytest.mark.slow
def test_the_first_release_s_text_on_peeking_is_still_true_of_its_step():
    """It speaks of twenty rules and up to 100 looks, so that step has kept its experiment."""
    (step,) = (each for each in steps_of("sure") if each.name == "peeking")
    at = scenes_of("sure", step, 1)
    assert [at(looks=looks).facts["naive"].text for looks in (1, 100)] == [
        "2.5 % (1–5)",
        "45.0 % (40–51)",
    ]


def test_a_seed_gives_everyone_the_same_numbers_and_another_seed_others():
    step = steps_of("reading")[1]
    same, again, other = (scenes_of("reading", step, seed)(rho=0.9).facts for seed in (5, 5, 6))
    assert same == again != other
