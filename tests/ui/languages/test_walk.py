"""Through the whole window on a laptop's screen, in a pseudo-language and in each that ships."""

import re
from datetime import date
from functools import partial
from getpass import getuser

import pandas as pd
import pytest
from babel.dates import get_month_names
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QTabBar
from xgboost import XGBClassifier

from tests.languages import PSEUDO, SHIPPED, install, pseudo, reworded
from tests.lending import bank
from tests.ui.customer import officer
from tests.ui.driver import classify, paired, people
from tests.ui.languages.proofreader import Proofreader, chart_texts
from tests.ui.lessons.classroom import Classroom
from tests.ui.preparation.hands import Hands
from tests.ui.test_classroom_journey import QUESTION, User, make_lesson
from xai_desktop import paths
from xai_desktop.engine.preparation.formula import FUNCTIONS
from xai_desktop.examples import load_example
from xai_desktop.language import use_language
from xai_desktop.lending.policy import read_policy
from xai_desktop.lessons import LESSONS
from xai_desktop.messages import tr
from xai_desktop.ui.customer.mailing_dialog import MailingDialog
from xai_desktop.ui.customer.register.audit_dialog import AuditDialog
from xai_desktop.ui.documents.manuscript import Illustration, Inline, Plate
from xai_desktop.ui.documents.report_queue import ReportQueue
from xai_desktop.ui.glossary import Glossary
from xai_desktop.ui.opening import python_picker
from xai_desktop.ui.preparation.formula_box import EXAMPLE
from xai_desktop.ui.widgets import Label, Segmented
from xai_desktop.workspace.commands import AddPairing
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow
Key = Qt.Key


class Walk(Proofreader):
    def __init__(self, language, start, monkeypatch, folder):
        super().__init__(language == "pseudo")
        self._start, self.monkeypatch, self.folder = start, monkeypatch, folder
        install(PSEUDO, reworded(pseudo)) if self.is_pseudo else use_language([language])
        # Some regions write Spanish numbers as English does, which takes less room.
        monkeypatch.setattr(QLocale, "system", lambda: QLocale("de_DE"))
        self._own_file = paths.user_languages() / f"{PSEUDO}.po"
        self.app = start()
        # What is typed as it stands, in a filter or a policy; and the months, as dates have them.
        self.allow(
            "predicted score auto all",
            getuser(),
            *(
                get_month_names(each, locale=PSEUDO)[date.today().month]
                for each in ("wide", "abbreviated")
            ),
        )
        self.reports = 0
        # A report is read where it would be printed.
        monkeypatch.setattr(ReportQueue, "add", lambda _, made, path: self._read_report(made, path))

    @property
    def window(self):
        return self.app.window

    def start(self):
        """Another window, perhaps in another profile."""
        if self.is_pseudo:
            paths.user_languages().mkdir(parents=True, exist_ok=True)
            (paths.user_languages() / self._own_file.name).write_bytes(self._own_file.read_bytes())
        return self._start()

    def see(self, place):
        if pairing := self.app.workspace.pairing:
            self.allow_table(pairing.table)
            self.allow(*pairing.model.class_names)
        self.app.qtbot.wait(20)
        self.look(place, self.window)

    def see_dialog(self, place, dialog=None):
        def shown():
            return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

        if dialog:
            dialog.show()
        self.app.until(shown)
        (dialog,) = shown()
        self.app.until(lambda: not (hasattr(dialog, "jobs") and dialog.jobs.busy))
        self.look(place, dialog)
        dialog.reject()
        self.window.activateWindow()

    def see_each(self, place, switch, settle=lambda: None):
        """Each choice of a `Segmented` or a tab bar."""
        if isinstance(switch, QTabBar):
            choices = [partial(switch.setCurrentIndex, at) for at in range(switch.count())]
        else:
            choices = [each.click for each in switch._group.buttons() if each.isEnabled()]
        for at, choose in enumerate(choices):
            choose()
            settle()
            self.see(f"{place} {at}")

    def tab(self, name, place=None):
        self.window.show_view(name, place)
        view = self.window.view(name)
        self.idle(view)
        return view

    def idle(self, view):
        self.app.until(lambda: not view.status().busy)
        if view.status().can_start:  # a busy machine makes a model seem slow, and then it waits
            view.start()
            self.app.until(lambda: not view.status().busy)

    def example(self, name):
        self.allow(name)
        self.window.show_view("explain")
        self.app.opener.open_source(Source(example=name))
        self.app.settle()
        self.app.until(lambda: self.app.workspace.scoring.scored)
        return self.tab("explain")

    def write_report(self, name, begin=None):
        before = self.reports
        (begin or self.window.saving.report_to)(self.folder / f"{name}.pdf")
        self.app.until(lambda: self.reports > before)

    def will_save(self, name):
        self.monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        self.monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(self.folder / name)])
        return self.folder / name

    def _read_report(self, manuscript, path):
        reference = re.escape(tr("(see {part})", part="§")).replace("§", r"[\d.]+")
        texts = manuscript.title, *words_in(list(manuscript))
        self.read(path.name, (re.sub(reference, "", each) for each in texts))
        manuscript.close()
        self.reports += 1


def words_in(part):
    if isinstance(part, str):
        yield part
    elif isinstance(part, Illustration):
        yield from (part.caption, part.description, *chart_texts(part.chart))
    elif isinstance(part, Plate):
        yield part.description
    elif isinstance(part, Inline) or hasattr(part, "voice"):
        yield from words_in(part.text)
    elif isinstance(part, list | tuple):
        yield from (text for each in part for text in words_in(each))


def explanations(walk, name):
    view = walk.example(name)
    walk.see(name)
    for switch in view.findChildren(Segmented):
        if switch.isVisible() and switch not in (view.browser.subset, view.model_pane.stickers):
            first = switch._group.checkedButton()
            walk.see_each(f"{name}, {switch.accessibleName()}", switch, partial(walk.idle, view))
            first.click()
            walk.idle(view)
    view.header.trust.toggle()
    walk.idle(view)
    walk.see(f"{name}, trust")
    walk.write_report(name)
    view.header.trust.toggle()
    return view


def tables(walk):
    walk.see("welcome")
    walk.window.menus.custom_input.trigger()
    walk.see_dialog("own photo or sentence")
    walk.window.menus.open_hub.trigger()
    walk.see_dialog("hub")
    view = explanations(walk, "loans")
    for name, pane in view.panes.items():
        view.expand(pane, True)
        walk.app.settle()
        walk.see(f"{name}, expanded")
        view.expand(pane, False)
    view.header.change.click()
    walk.idle(view)
    walk.see("what would change it")
    view.header.change.click()
    view.anchor.edit_button.click()
    walk.idle(view)
    walk.see("rule by hand")
    for name in ("iris", "diabetes"):
        walk.example(name)
        walk.see(name)


def texts_and_pictures(walk):
    for name in ("reviews", "sticker"):
        explanations(walk, name)
        view = walk.tab("overview")
        walk.see_each(f"{name}, overview", view.switch, partial(walk.idle, view))


def analyses(walk):
    app = walk.app
    walk.allow("risk people other")
    app.open()
    view = walk.tab("report")
    walk.see("empty report")
    view = walk.tab("overview")
    walk.see_each("overview", view.switch, partial(walk.idle, view))
    walk.write_report("overview")
    walk.window.project.pin.trigger()
    for topic in TOPICS:
        view = walk.tab(topic.tab, topic.name)
        walk.see(f"{topic.name}, at first")
        if topic.name == "models":
            other = paired(
                lambda rows: classify(rows.assign(debt=rows["debt"] / 2 + rows["age"] / 2))
            )
            app.workspace.apply(AddPairing(other))
        choices = {"fairness": {"by": "home"}, "data": {"split": "age > 45"}}
        view.choose(choices.get(topic.name, {}))
        walk.idle(view)
        walk.see(topic.name)
    view = walk.tab("report")
    view.add_standard()
    app.until(lambda: view.outline.title)
    walk.idle(view)
    walk.see("report")
    walk.write_report("validation")


def open_loans(walk):
    """With a model in a file, as a package needs one."""
    table = bank.customers(60)[["Customer ID", "income", "ratio", "late"]]
    is_bad = (bank.terms(bank.customers(60)).sum(axis=1) >= 0) * 1
    trees = XGBClassifier(n_estimators=8, n_jobs=1).fit(table.iloc[:, 1:], is_bad)
    trees.save_model(model := walk.folder / "risk.json")
    table.assign(bad=is_bad).to_csv(data := walk.folder / "loans.csv", index=False)
    walk.app.opener.open_source(Source(model=str(model), data=str(data), outcome="bad"))
    walk.app.settle()
    walk.allow_table(table.assign(bad=0))
    return table[is_bad == 1]["Customer ID"].iloc[0], data


def opening(walk):
    app = walk.app
    _, data = open_loans(walk)
    app.opening.check_table()
    walk.see_dialog("import")
    walk.monkeypatch.setattr(python_picker, "find_pythons", lambda near: [])
    app.opening.choose_python()
    walk.see_dialog("python")
    walk.window.prepare()
    hands = Hands(walk.window, app.until)
    walk.see_each("preparation", hands.page.tabs, hands.settle)
    hands.page.tabs.setCurrentIndex(0)
    hands.select("income")
    walk.see("an input")
    walk.allow(*FUNCTIONS, "test text", EXAMPLE)
    hands.press(tr("A formula"))
    walk.see("a formula")
    hands.page.leave.click()
    pd.read_csv(data).drop(columns="late").to_csv(short := walk.folder / "short.csv", index=False)
    app.drop(walk.folder / "risk.json", short)
    walk.see("a column is missing")


def lending(walk):
    app, window = walk.app, walk.window
    walk.allow("Loans Officer office", "approved referred declined counteroffer incomplete")
    weak, data = open_loans(walk)
    view = walk.tab("customer")
    app.until(lambda: view.form)
    view.form.forms.decision.inputs["adverse_class"].setCurrentIndex(2)
    walk.see_each("policy", view.form.tabs)
    app.click(view.form.use)
    app.until(view.search_page.isVisible)
    walk.see("search")
    officer.find(app, view, weak)
    walk.see("decision")
    walk.see_dialog("all letters", MailingDialog("", view, True, view.lending.policy))
    view.tools.next.click()
    officer.settle(app, view)
    app.click(view.tools.package)
    page, card = view.form, view.form.signing
    app.until(lambda: page.proof and not page.proof.is_partial)
    walk.see_each("head office", page.findings.tabs)
    app.type(card.name, "Loans")
    walk.will_save("office.key")
    app.click(card.keys.make)
    app.until(lambda: card.keys.key)
    walk.see("signing")
    card.despite.click()
    package = walk.will_save("loans.xaipack")
    app.click(card.sign)
    app.until(package.exists)
    officer.settle(app, view)
    walk.see("signed")

    walk.monkeypatch.setenv("XAI_DESKTOP_HOME", str(walk.folder / "branch"))
    fingerprint = card.keys.key.fingerprint
    walk.allow(fingerprint)
    window.close()
    walk.app = app = walk.start()
    app.drop(package)
    app.until(lambda: walk.window.signer_page)
    walk.see("signer")
    app.type(walk.window.signer_page.fingerprint, fingerprint)
    app.click(walk.window.signer_page.confirm)
    app.until(lambda: app.workspace.branch.package)
    view = walk.tab("customer")
    walk.see("officer mode")
    app.click(view.search_page.new)
    walk.see("new application")
    app.click(view.form.cancel)
    app.drop(data)
    app.until(lambda: view.form and view.form.take.isEnabled())
    walk.see("day's file")
    app.click(view.form.take)
    officer.find(app, view, weak)
    walk.see("officer's decision")
    walk.write_report("decision")
    app.click(view.tools.letter)
    walk.see("letter")
    app.type(view.letter_page.fields["reviewer"], "Officer 1")
    app.click(view.letter_page.sign)
    officer.settle(app, view)
    walk.see("signed letter")
    view.tools.next.click()
    officer.settle(app, view)
    app.click(view.tools.register)
    page = view.form
    app.until(lambda: page.list.entries)
    page.list.pick_first()
    app.until(lambda: page.history.erase)
    walk.see("register")
    app.click(page.history.erase)
    walk.see_dialog("erase")
    walk.see_dialog("audit", dialog := AuditDialog(page, [], ""))
    walk.write_report("audit", partial(page.upkeep.start_audit, dialog.period()))


def lessons(walk):
    for name in ("loans", "reviews", "sticker") if walk.is_pseudo else ():
        walk.allow_table(load_example(name).rows)
    walk.allow(
        *read_policy(paths.resource("policies", "loans.toml")).letter.phrases[PSEUDO].values()
    )
    room = Classroom(walk.app)
    room.settle()
    walk.see("contents")
    for name in LESSONS:
        for at, text in enumerate(room.view.library.lesson(name).steps.values()):
            room.open(name, at)
            walk.see(f"{name} {at}")
            room.view.setFocus()
            room.press(Key(Key.Key_0 + text.answer))
            room.press(Key.Key_PageDown)
            assert room.place == (name, at)
            walk.see(f"{name} {at}, answered")
    walk.app.click(room.view.bar.glossary)
    glossary = walk.window.findChild(Glossary)
    for at in range(glossary.list.count()):
        glossary.list.setCurrentRow(at)
        walk.look(f"glossary, {glossary.key}", glossary)
    glossary.close()


def classroom(walk):
    def user(name):
        walk.window.close()
        made = User(walk.start, walk.monkeypatch, walk.folder / name)
        walk.app = made.app
        return made

    walk.allow(
        QUESTION, "Three kinds of case. Guess before you look. Debt decides. Student pictures"
    )
    walk.allow("Change it, and watch the prediction. Which colour will it name? Red Blue Yes No")
    walk.allow("One patch is enough. Does one word decide? Two words share it. a good and warm day")
    for name in ("originals", "answers"):
        (walk.folder / name).mkdir()
    make_lesson(teacher := user("teacher"), walk.folder / "originals")
    walk.allow_table(people())
    walk.see("composer")
    lesson = walk.will_save("three.xailesson")
    teacher.window.menus.save.trigger()
    teacher.wait()
    (student := user("student")).drop(lesson)
    student.app.type(student.page.name, "Student 1")
    walk.see("cover")
    student.press(Key.Key_Return)
    walk.see("exercise")
    student.press(Key.Key_1, Key.Key_Return)
    walk.see("exercise, revealed")
    student.press(Key.Key_Right)
    walk.see("exercise with a picture")
    student.press(Key.Key_Right, Key.Key_Right)
    walk.see("consent")
    student.press(Key.Key_Right)
    walk.will_save("answers/one.xaianswers")
    student.click(student.page.save)
    walk.see("end")
    (teacher := user("teacher")).drop(lesson)
    teacher.drop(walk.folder / "answers")
    walk.see("results")
    teacher.press(Key.Key_Return)
    walk.see("results, shown")


SCENES = tables, texts_and_pictures, analyses, opening, lending, lessons, classroom


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("language", ["pseudo", *SHIPPED])
def test_no_text_is_cut_or_left_in_english(language, scene, start, monkeypatch, tmp_path):
    scene(walk := Walk(language, start, monkeypatch, tmp_path))
    assert not walk.faults, walk.report


def test_planted_faults_are_found(start, monkeypatch, tmp_path):
    walk = Walk("pseudo", start, monkeypatch, tmp_path)
    walk.see("welcome")
    assert not walk.faults, walk.report
    narrow, wide = Label(tr("Cancel")), Label()
    narrow.setFixedWidth(narrow.fontMetrics().horizontalAdvance("Cancel") + 4)
    wide.setMinimumWidth(1400)
    for each in (Label("Unmarked"), Label(f"{0.25:.2f}"), narrow, wide):
        walk.window.status_line.layout().addWidget(each)
    walk.see("planted")
    assert sorted(re.sub(r" to \d.*", "", each) for each in walk.faults) == [
        "0.25 in English: “0.25”",
        f"Label “{tr('Cancel')}” is cut",
        "Unmarked in English: “Unmarked”",
        "the window has grown",
    ]
