"""Damaged policies, letter templates and lesson files still do their job, or give a message."""

import pytest

from tests.damage import check_damaged
from tests.lending import bank
from xai_desktop.engine.steps import finish
from xai_desktop.lending.letter import write_letter
from xai_desktop.lending.policy import parse_policy, read_policy
from xai_desktop.lending.templates import read_template
from xai_desktop.lessons.formulas import typeset
from xai_desktop.lessons.texts import Library, placeholders, rich, shipped, user_lessons
from xai_desktop.paths import resource


def test_a_policy(tmp_path):
    def decide(path):
        policy = read_policy(path)
        assert parse_policy(policy.to_toml(), path) == policy
        decider, applicants = bank.ready(policy.to_toml())
        decision = finish(decider.application(bank.WEAK).decide())
        assert 0 <= decision.score <= 1
        template = read_template(policy.letter.template)
        assert write_letter(template, policy, applicants.at(0), decision, bank.Review()).text

    check_damaged(tmp_path / "policy.toml", bank.FULL.encode(), decide, examples=20)


@pytest.mark.parametrize("file", [bank.STORED / "template-1.toml", resource("letters", "us.toml")])
def test_a_letter_template(tmp_path, file):
    work = bank.casework()

    def write(path):
        template = read_template(str(path))
        letter = write_letter(template, work.policy, work.applicant, work.decision, work.review)
        assert letter.is_draft

    check_damaged(tmp_path / "letter.toml", file.read_bytes(), write, examples=20)


@pytest.mark.parametrize("name", ["lime", "glossary", "common"])
def test_a_lesson_file(name):
    def show(_):
        library = Library()
        lesson, texts = library.lesson("lime"), []
        for key, step in lesson.steps.items():
            takeaways = shipped("lime")["steps"][key]["takeaway"]
            facts = dict.fromkeys(placeholders(*takeaways.values()), "1")
            assert step.choices[step.answer - 1] is not None
            texts += [rich(step.takeaway[outcome], facts) for outcome in takeaways]
            texts += [rich(step.intro), step.formula and typeset(step.formula)]
        texts += [*lesson.labels.values(), *(rich(term.meaning) for term in library.terms.values())]
        assert all(isinstance(text, str) for text in texts)

    user_lessons().mkdir()
    whole = resource("lessons", f"{name}.toml").read_bytes()
    check_damaged(user_lessons() / f"{name}.toml", whole, show, examples=20)
