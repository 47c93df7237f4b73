import json
import random

import numpy as np
import pytest

from xai_desktop.explainer import Explainer
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.text.passage import Passage, touching

TEXTS = [
    "Not very bad, not bad at all.",
    "  😀 good\r\nline  two\u00a0three ",
    "送餐很快，味道不错，就是有点贵",
    "الفيلم طويل لكنه not bad وَالْقِصَّةُ جميلة",
]


def length(texts):
    return np.array([len(text) for text in texts], float)


def spans(passage, *words):
    return [span for span in passage.owners if passage.text[slice(*span)] in words]


@pytest.mark.parametrize("placeholder", [None, "UNK"])
@pytest.mark.parametrize("text", TEXTS)
def test_removing_words_reads_as_the_engine_hides_them(text, placeholder):
    whole, chance = Passage(text, placeholder=placeholder), random.Random(0)
    around = whole.case(Explainer(length, kind="text")).neighborhood
    for _ in range(20):
        kept = np.array([chance.random() < 0.6 for _ in whole.parts])
        cut = whole.remove(part.spans[0] for part in whole.parts if not kept[part.index])
        assert cut.reading == around.render(kept[None])[0]
        assert cut.restore(cut.removed) == whole
        if " " in text:  # without spaces, the words that are left may be split anew
            shown = [text[slice(*span)] for span, part in cut.owners.items() if part]
            assert shown == [part.name for part in whole.parts if kept[part.index]]


def test_held_words_stay_held_when_others_are_removed_joined_or_typed():
    passage = Passage("It is long but not bad")
    passage = passage.hold(spans(passage, "bad"))
    for changed, name in (
        (passage.remove(spans(passage, "long")), "bad"),
        (passage.join(spans(passage, "not", "bad")), "not bad"),
        (passage.with_text("Well, it is long but not bad"), "bad"),
    ):
        assert [changed.parts[each.part].name for each in changed.rule] == [name]
    assert passage.with_text("It is long but not badly").rule is None
    assert passage.remove(spans(passage, "bad")).rule is None


def test_copies_go_together_only_by_the_setting():
    text = "Bad food, bad wine"
    assert Passage(text).remove([(0, 3)]).reading == "food, bad wine"
    assert Passage(text, repeats="together").remove([(0, 3)]).reading == "food, wine"


def test_removing_sentences_never_turns_the_rest_into_words():
    passage = Passage("One two three four five six seven. " * 30)
    shorter = passage.remove(list(passage.owners)[:20])
    assert len(shorter.parts) == 10


def test_a_snapshot_is_json_and_gives_the_same_case():
    passage = Passage(TEXTS[0], placeholder="UNK")
    passage = passage.remove(spans(passage, "very")).join(spans(passage, "at", "all"))
    snapshot = json.loads(json.dumps(passage.to_json()))
    case = Passage.from_json(snapshot).case(Explainer(length, kind="text"))
    assert case.neighborhood.text == "Not UNK bad, not bad at all."
    assert case.parts == passage.parts
    assert case.parts[-1].name == "at all"


def test_touching_is_overlap():
    chance = random.Random(0)
    for _ in range(200):
        some, others = (
            [(a := chance.randrange(30), a + chance.randint(1, 9)) for _ in range(4)] for _ in "ab"
        )
        wanted = [(a, b) for a, b in some if any(a < d and c < b for c, d in others)]
        assert list(touching(some, others)) == wanted


def test_a_source_survives_json_and_ignores_damage():
    source = Source(data="a.csv", outcome="", options={"header": False}, mapping={"Age": 0})
    assert Source.from_json(json.loads(json.dumps(source.to_json()))) == source
    assert Source.from_json({"data": 4, "roles": "x", "model": "m", "new": 1}) == Source(model="m")
