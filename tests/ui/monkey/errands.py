"""Ways to the pages that chance alone would seldom reach. The monkey goes on from where one ends.

An errand starts from whatever state the window is in, and gives up if its way is blocked.
"""

from PySide6.QtTest import QTest

from tests.hue_network import hue_network
from tests.ui.monkey import controls
from tests.ui.monkey.shelf import POLICY
from xai_desktop.lessons import LESSONS
from xai_desktop.messages import tr
from xai_desktop.ui.customer.policy_page import TABS as POLICY_TABS
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.state import Source

ERRANDS = {}  # each with the names of the pages that it leads to


def leads_to(pages):
    def enter(errand):
        ERRANDS[errand] = set(pages.split())
        return errand

    return enter


@leads_to("WelcomePage")
def welcome(monkey):
    """Only a new window has it, and those are kept rare."""
    if monkey.window.workspace.pairing is None:
        monkey.leave_package()
        monkey.window.show_view("explain")
        monkey.look()


@leads_to("ExplainView ModelPane CasePane TableEditor AnchorPane ShapPane LimePane")
def people(monkey):
    monkey.open(monkey.shelf.people)
    monkey.show("explain")


@leads_to("TextEditor SelectingPage")
def text(monkey):
    monkey.open_example("reviews")
    monkey.look()


@leads_to("ImageEditor ImagePreparationDialog")
def network(monkey):
    monkey.open(monkey.shelf.pictures)
    monkey.show("explain")
    monkey.click(seen := monkey.find("Seen"))
    monkey.click(seen.edit)


@leads_to("GradCamPane IntegratedGradientsPane")
def gradients(monkey):
    """Only PyTorch's files have both, and each would start a process that imports it."""
    monkey.leave_package()
    source = Source(data=str(*monkey.shelf.photo))
    monkey.window.workspace.begin(images_from_files(source, hue_network()))
    view = monkey.show("explain")
    for pane in monkey.shuffled([*view.gradient_panes.values()]):
        view.expand(pane, True)
        monkey.look()
    view.expand(pane, False)


@leads_to("CounterfactualPane TrustPane SettingsForm DecisionForm ComparisonForm")
def further_panes(monkey):
    people(monkey)
    view = monkey.show("explain")
    for opener in (view.shap.settings_button, view.model_pane.decision_button):
        monkey.click(opener)
        monkey.close_dialogs()
    for name in monkey.shuffled(["T&rust check", "&What would change it"]):
        actions = monkey.window.menus.view.actions()
        monkey.trigger(next(each for each in actions if each.text() == tr(name)))


@leads_to("OverviewView SummaryPage ColumnsPage EffectsPage GroupsPage CasesPage RulesPage")
def overview_of_a_table(monkey):
    monkey.open(monkey.shelf.people)
    _leaf_through_overview(monkey)


@leads_to("")
def overview_of_texts(monkey):
    monkey.open_example("reviews")
    _leaf_through_overview(monkey)


@leads_to("GalleryPage FocusPage")
def overview_of_pictures(monkey):
    monkey.open(monkey.shelf.pictures)
    _leaf_through_overview(monkey)


def _leaf_through_overview(monkey):
    view = monkey.show("overview")
    for page in monkey.shuffled(view.pages):
        view.show_page(page)
        monkey.look()


@leads_to("ValidateView CompareView TopicPage ReportView ReportPage")
def project(monkey):
    shelf = monkey.shelf
    monkey.open(shelf.people)
    for files in (shelf.rival, shelf.later):
        monkey.open(files, add=True)
    for tab in ("validate", "compare"):
        topic = monkey.random.choice([each for each in TOPICS if each.tab == tab])
        view = monkey.show(tab, topic.name)
        monkey.wait_for(view)
        if pins := monkey.find_all("PinButton"):
            monkey.click(monkey.random.choice(pins))
    monkey.show("report")
    monkey.show(monkey.random.choice(("validate", "compare", "report")))


@leads_to("SavedPage")
def work_without_its_model(monkey):
    monkey.open(monkey.shelf.orphan)


@leads_to("ImportPreviewDialog")
def check_the_table(monkey):
    monkey.open(monkey.shelf.people)
    monkey.trigger(monkey.window.menus.check_table)


@leads_to("ColumnMappingDialog")
def match_the_columns(monkey):
    monkey.open(monkey.shelf.renamed)
    if not controls.on_top():
        monkey.press("Match the columns…")


@leads_to("OutcomeQuestion FileQuestion")
def open_too_little_or_much(monkey):
    shelf = monkey.shelf
    for files in monkey.shuffled([shelf.later, [*shelf.people, *shelf.rival]]):
        monkey.open_example("iris")
        monkey.open(files)


@leads_to("CustomInputDialog HubNameDialog PythonPicker Glossary Menus")
def small_dialogs(monkey):
    monkey.open(monkey.shelf.people)
    menus = monkey.window.menus
    glossary = menus.help.actions()[0]
    for action in monkey.shuffled([menus.custom_input, menus.open_hub, menus.python, glossary]):
        monkey.close_dialogs()
        monkey.trigger(action)


@leads_to("")
def own_photo_or_sentence(monkey):
    monkey.open_example("iris")
    monkey.open(monkey.random.choice((monkey.shelf.photo, monkey.shelf.note)))
    if not controls.on_top():
        monkey.press("Choose a ready-made model…")
    dialog = monkey.find("CustomInputDialog")
    monkey.rest()
    monkey.click(dialog.confirm)


@leads_to("")
def language_menu(monkey):
    monkey.click(monkey.window.language.button)


@leads_to(
    "PreparationView PreparationPage InputsSheet CompanionsSheet SettingsSheet ProductionSheet "
    "LineEditor AddColumnsDialog TrainingDialog StepInputsDialog"
)
def preparation(monkey):
    monkey.open(monkey.shelf.raw)
    monkey.close_dialogs()
    monkey.trigger(monkey.window.menus.preparation)
    page = monkey.find("PreparationPage")
    monkey.wait_for(monkey.window.view("preparation"))
    ways = [
        ("inputs", lambda: monkey.trigger(page.inputs.add.menu().actions()[-1])),
        ("inputs", lambda: monkey.trigger(page.inputs.editor.fills.menu().actions()[-1])),
        ("companions", lambda: monkey.press("Its inputs…")),
        ("settings", monkey.look),
        ("production", monkey.look),
    ]
    for sheet, then in monkey.shuffled(ways):
        monkey.close_dialogs()
        page.show_sheet(sheet)
        monkey.look()
        then()


@leads_to("CustomerView PolicyPage Form WordingForm WordingEditor")
def policy(monkey):
    monkey.open(monkey.shelf.lender)
    view = monkey.show("customer")
    monkey.wait_for(view)
    if not view.form:
        monkey.click(view.tools.policy)
    page = monkey.find("PolicyPage")
    page.tabs.setCurrentIndex(POLICY_TABS.index("Text"))
    page.text.setPlainText(POLICY)
    for at in monkey.shuffled(range(len(POLICY_TABS))):
        page.tabs.setCurrentIndex(at)
        monkey.look()
    return view


def _desk(monkey):
    """The Customer tab's search, at head office or in a branch."""
    if not monkey.window.workspace.branch.package:
        view = policy(monkey)
        monkey.rest()
        monkey.click(view.form.use)
        monkey.wait_for(view)
    view = monkey.window.view("customer")
    if view.form:
        view.form.finished.emit() if hasattr(view.form, "finished") else view.form.cancel.click()
    view.tools.next.click()
    monkey.wait_for(view)
    return view


@leads_to("SearchPage DecisionPage")
def decision(monkey):
    view = _desk(monkey)
    field = monkey.find("SearchPage").field
    field.setText("")
    number = monkey.random.randrange(7108, 7120) - 100 * (not view.lending.package)
    QTest.keyClicks(field, f"C-{number}")
    QTest.keyClick(field, controls.Key.Key_Return)
    monkey.rest()
    return view


@leads_to("LetterPage ReviewForm TemplateEditor")
def letter(monkey):
    page = (view := decision(monkey)).letter_page
    monkey.click(view.tools.letter)
    page.fields["reviewer"].clear()
    QTest.keyClicks(page.fields["reviewer"], "Officer 1")
    if monkey.random.random() < 0.5:
        monkey.click(page.edit_template)
    else:
        monkey.click(page.sign)
        monkey.rest()
        monkey.click(page.save)


@leads_to("ApplicationPage")
def application(monkey):
    view = decision(monkey) if monkey.random.random() < 0.5 else _desk(monkey)
    monkey.click(view.tools.correct if view.lending.work else view.search_page.new)


@leads_to("MailingDialog")
def batch(monkey):
    monkey.click(_desk(monkey).tools.mail)


@leads_to("PackagePage")
def head_office(monkey):
    monkey.leave_package()
    view = _desk(monkey)
    monkey.click(view.tools.package)
    monkey.rest()


@leads_to("SignerPage")
def unknown_signer(monkey):
    monkey.open(monkey.shelf.strangers)


@leads_to("OfficerMenus ImportPage")
def branch(monkey):
    if not monkey.window.workspace.branch.package:
        monkey.open(monkey.shelf.package)
    if page := monkey.window.signer_page:
        page.fingerprint.setText(monkey.shelf.fingerprint)
        monkey.click(page.confirm)
        monkey.rest()
    monkey.drop(monkey.shelf.day)
    monkey.rest()
    monkey.click(monkey.find("ImportPage").take)
    monkey.rest()


@leads_to("")
def officer(monkey):
    branch(monkey)
    monkey.random.choice((decision, letter, application, batch))(monkey)


@leads_to("RegisterPage HistoryPane AuditDialog EraseDialog")
def register(monkey):
    branch(monkey)
    monkey.click(decision(monkey).tools.register)
    monkey.rest()
    page = monkey.find("RegisterPage")
    page.list.setCurrentIndex(page.list.model().index(0, 0))
    monkey.rest()
    for name in monkey.shuffled(["Audit report…", "Erase…"]):
        monkey.close_dialogs()
        monkey.press(name)
        monkey.rest()


@leads_to("LessonsView StepPage")
def lesson(monkey):
    view = monkey.show("lessons")
    view.open_lesson(monkey.random.choice(LESSONS), monkey.random.randrange(12))
    monkey.wait_for(view)


@leads_to("CoverPage ExercisePage BuiltInPage EndPage")
def sitting(monkey):
    view = monkey.show("lessons")
    monkey.open(monkey.shelf.lesson)
    monkey.find("CoverPage")
    for at in monkey.shuffled(range(3)):
        view.room.go("lesson", at)
        monkey.wait_for(view)


@leads_to("ResultsPage")
def class_guesses(monkey):
    monkey.open(monkey.shelf.lesson)
    monkey.open(monkey.shelf.answers)


@leads_to("Composer ExerciseForm")
def own_exercise(monkey):
    monkey.open(monkey.random.choice((monkey.shelf.people, monkey.shelf.pictures)))
    monkey.trigger(monkey.window.menus.exercise)
    monkey.wait_for(monkey.window.view("lessons"))
