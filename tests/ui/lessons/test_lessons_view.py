import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QWidget

from tests.lessons import claims
from tests.ui import looks
from tests.ui.lessons.classroom import Classroom, plain
from xai_desktop.engine.steps import last
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.steps import Lab
from xai_desktop.lessons.texts import placeholders, user_lessons
from xai_desktop.lessons.words import spans
from xai_desktop.ui.app import application
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.glossary import Glossary
from xai_desktop.ui.lessons.editors import WordRemover
from xai_desktop.ui.lessons.panels import FigureStrip
from xai_desktop.ui.widgets.card import Card
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow

Key = Qt.Key


def assert_fits(room):
    page = room.page
    assert (room.window.width(), room.window.height()) == (1280, 720)
    assert not page.stage.message.text()
    assert page.guide.verticalScrollBar().maximum() == 0
    for chart in page.findChildren(Chart):
        assert not [text for text, _ in chart.canvas.texts if "…" in text]
    for words in page.findChildren(WordRemover):
        assert words.verticalScrollBar().maximum() == 0
    for box in page.stage.boxes:
        assert box.title.sizeHint().width() <= box.width()


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_step_shows_a_true_takeaway_and_fits_a_projector(room, lesson):
    room.window.resize(1280, 720)
    room.click(room.view.bar.projector)
    room.click(room.view.contents.tiles[lesson])
    words = room.view.library.lesson(lesson)
    for at, step in enumerate(steps_of(lesson)):
        page, text = room.page, words.steps[step.name]
        assert room.place == (lesson, at)
        assert not page.guide.takeaway.isVisible()
        assert_fits(room)
        wrong = text.answer % len(text.choices)
        room.click(page.guide.answers[wrong])
        room.press(Key.Key_PageDown)
        assert page.guide.answers[wrong].tone == "bad"
        assert page.guide.answers[text.answer - 1].tone == "good"
        assert page.guide.takeaway.isVisible()
        assert_fits(room)

        def scene_at(step=step, **values):
            return last(step.scenes(Lab(1, words.labels), {**step.start, **values}))

        scene, shown = page.scene, plain(page.guide.takeaway).replace("\u00a0", " ")
        getattr(claims, f"{lesson}_{step.name}")(scene_at, scene)
        names = placeholders(text.takeaway[scene.outcome])
        assert names
        assert all(scene.facts[name].text in shown for name in names)
        assert all(len(chart.table()) > 1 for chart in page.findChildren(Chart) if chart.result)
        if at + 1 < len(words.steps):
            room.press(Key.Key_PageDown)


def test_arrow_keys_and_a_clicker_move_between_steps_and_lessons(room):
    room.open("sure")
    room.click(room.page.stage.controls["draws"].slider, QPoint(2, 8))
    room.press(Key.Key_2)
    moved = room.page.values
    assert moved["draws"] < 100
    room.press(Key.Key_Right)
    assert room.place == ("sure", 1)
    room.press(Key.Key_PageUp)
    assert (room.place, room.page.values, room.page.progress.guess) == (("sure", 0), moved, 2)
    room.open("sure", -1)
    room.press(Key.Key_Right)
    assert room.place == ("shapley", 0)
    room.press(Key.Key_Left)
    assert room.place == ("sure", 6)
    room.click(room.view.bar.home)
    assert room.view.contents.isVisible()


def test_a_chart_that_answers_the_question_waits_for_a_guess_or_a_move(room):
    room.open("sure", 2)
    for begin in (lambda: room.press(Key.Key_1), lambda: room.click(room.page.stage.step)):
        assert [room.content(at).isVisible() for at in (0, 1)] == [False, True]
        begin()
        assert room.content().isVisible()
        room.click(room.page.stage.reset)


def test_play_pause_step_and_reset(room):
    room.open("sure", 2)
    page, stage = room.page, room.page.stage
    room.click(stage.step)
    assert room.fact("halvings") == 1
    room.click(stage.play)
    assert stage.play.text() == "Pause"
    room.click(stage.play)
    assert (stage.play.text(), page.timer.isActive()) == ("Play", False)
    stage.controls["halvings"].slider.setValue(8)
    room.click(stage.step)
    assert room.fact("halvings") == 9
    page.timer.setInterval(1)
    room.press(Key.Key_Space)
    room.app.until(lambda: not page.timer.isActive())
    room.settle()
    assert room.fact("halvings") == 12
    room.click(stage.reset)
    assert room.fact("halvings") == stage.controls["halvings"].slider.value() == 0


def test_stop_leaves_the_step_and_start_runs_it_again(room):
    room.open("sure")
    room.view.turn(1)
    room.window.stop()
    room.settle()
    assert room.page.scene is None
    room.app.until(room.window.status_line.start_button.isVisible)
    room.click(room.window.status_line.start_button)
    assert room.fact("needed") == 185


def test_a_burst_of_moves_ends_on_the_last_and_the_takeaway_follows(room):
    room.open("sure", 1)
    room.click(room.page.onward)
    for position in (1, 2, 4, 3):
        room.page.stage.controls["epsilon"].slider.setValue(position)
    room.settle()
    assert "takes 738 draws" in plain(room.page.guide.takeaway)


def test_the_point_follows_the_pointer_and_the_keyboard(room):
    room.open("lime")
    plot = room.content()
    room.click(plot.viewport(), (plot.handle() * plot.magnification).toPoint() - QPoint(100, 0))
    x, y = room.page.values["point"]
    assert (x < 5, y) == (True, 5.1)
    plot.setFocus()
    room.press(Key.Key_Right)
    assert room.place == ("lime", 0)
    assert room.page.scene.panels[0].value[0] > x


def test_the_sticker_is_dragged_and_regions_are_painted(room):
    room.open("sticker", 2)
    photos = room.content()
    assert room.fact("now") < 0.1
    room.click(photos.viewport(), photos.rect().center())
    assert room.fact("now") > 0.9
    room.open("sticker", 1)
    picture, canvas = room.page.scene.panels[0].picture, room.content().painter.canvas
    rows, columns = (picture[..., 0] != picture[..., 2]).nonzero()
    place = canvas.scene.view.map(QPointF(columns.mean(), rows.mean())).toPoint()
    room.click(canvas, place)
    assert room.fact("now") < 0.5
    room.click(canvas, place)
    assert room.fact("now") > 0.9


def test_a_click_removes_a_word_and_another_puts_it_back(room):
    room.open("words")
    page = room.content()
    place = page.boxes(spans("not")[0])[0].center().toPoint()
    room.click(page.viewport(), place)
    assert room.fact("positive") == room.fact("without_not")
    room.click(page.viewport(), place)
    assert room.fact("positive") == room.fact("whole")


def test_a_sixth_tick_replaces_the_oldest_and_an_order_is_changed_by_a_click(room):
    room.open("deploy")
    sheet = room.content()
    for row in (9, 1, 2, 3, 4, 5, 2):
        place = sheet.canvas.spots[row].area.center() * sheet.magnification
        room.click(sheet.viewport(), place.toPoint())
    assert room.page.values["ticked"] == (1, 3, 4, 5)
    room.open("shapley")
    room.click(room.page.stage.controls["order"].buttons[2])
    assert room.content(1).result.parts[0].name == "Late payments"


def test_a_new_draw_differs_and_typing_the_class_s_number_brings_its_picture_back(room):
    room.open("reading", 1)
    first = room.fact("portion")
    room.click(room.view.bar.new_draw)
    assert room.fact("portion") != first
    room.app.type(room.view.bar.seed, "1")
    room.press(Key.Key_Return)
    assert room.fact("portion") == first
    assert not room.page.progress.revealed


def test_a_teacher_s_text_is_shown_as_text_and_a_broken_file_is_named(room):
    room.click(room.view.contents.edit_button)
    assert str(user_lessons()) in room.view.message.text()
    (user_lessons() / "sure.toml").write_text('format = 1\nsteps.bounds.intro = "<b>x</b> {{7*7}}"')
    (user_lessons() / "lime.toml").write_text("format = 1\ntitle = ")
    room.click(room.view.contents.reload_button)
    assert "lime.toml" in room.view.message.text()
    assert "line 2" in room.view.message.text() or "end of document" in room.view.message.text()
    room.open("sure")
    assert plain(room.page.guide.intro) == "<b>x</b> {{7*7}}"


def test_an_arrow_past_the_last_choice_stays_on_the_step(room):
    room.open("sticker")
    for key in (Key.Key_Tab, *[Key.Key_Right] * 3):
        room.press(key)
    assert room.place == ("sticker", 0)
    assert room.page.values == room.page.step.end


def test_every_tab_stop_shows_its_focus_and_enter_follows_a_link(room):
    room.open("sure")
    room.press(Key.Key_1)
    assert looks.unmarked(room.view) + looks.unreachable(room.view) == []
    room.page.guide.intro.setFocus(Qt.FocusReason.TabFocusReason)
    room.press(Key.Key_Return)
    (glossary,) = room.window.findChildren(Glossary)
    assert glossary.key == "precision"


def test_a_link_opens_the_glossary_which_searches_and_leads_to_the_lesson(room):
    room.open("sure")
    room.page.guide.intro.linkActivated.emit("hoeffding")
    (glossary,) = room.window.findChildren(Glossary)
    assert glossary.name.text() == "Hoeffding's bound"
    room.app.until(glossary.formula.isVisible)
    room.app.type(glossary.search, "kern")
    assert glossary.key == "kernel"
    room.click(glossary.lesson_button)
    assert room.place == ("lime", 0)


@pytest.mark.parametrize("language", ["en", "de", "es", "zh"])
def test_the_glossary_lists_its_terms_uncut(qtbot, language):
    application(language)
    qtbot.addWidget(parent := QWidget())
    (glossary := Glossary(parent)).show()
    room, metrics = glossary.list.viewport().width() - 24, glossary.list.fontMetrics()
    names = [term.name for term in glossary.terms.values()]
    glossary.close()
    assert [name for name in names if metrics.horizontalAdvance(name) > room] == []


def test_the_figures_show_their_focus(room):
    room.open("lime", 2)
    (strip,) = room.page.findChildren(FigureStrip)
    top = strip.width() // 2, 0
    before = strip.grab().toImage().pixelColor(*top)
    strip.setFocus(Qt.FocusReason.TabFocusReason)
    assert strip.grab().toImage().pixelColor(*top) != before


def test_every_pane_s_question_mark_opens_its_own_term(app):
    app.open()
    found = {}
    for card in app.view.findChildren(Card):
        if card.isVisible():
            app.click(card.help)
            (glossary,) = app.window.findChildren(Glossary)
            found[type(card).__name__] = glossary.key
    expected = {"ShapPane": "shap", "LimePane": "lime", "AnchorPane": "anchor", "CasePane": "case"}
    assert found.items() >= expected.items()
    assert all(card.help.term in glossary.terms for card in app.view.findChildren(Card))


def test_trying_it_on_one_s_own_keeps_the_hint_in_sight_and_leads_back(room):
    room.app.open()
    room.open("sure")
    room.click(room.page.onward)
    room.click(room.page.guide.try_button)
    assert room.app.view.isVisible()
    assert room.app.opening.message.text() == plain(room.page.guide.yours)
    room.app.answer("Back to the lesson")
    assert room.page.isVisible()


def test_trying_it_with_nothing_open_opens_the_loans(room):
    room.open("sure")
    room.click(room.page.onward)
    room.click(room.page.guide.try_button)
    room.app.until(lambda: room.app.workspace.pairing)
    assert room.app.workspace.pairing.source.example == "loans"
    assert room.app.opening.message.text() == plain(room.page.guide.yours)
    room.window.show_view("overview")
    assert room.app.opening.message.isVisible()
    room.window.show_view("lessons")
    assert not room.app.opening.message.isVisible()


def test_a_hint_about_rows_is_not_given_over_a_ready_made_sentence_model(room):
    workspace = room.app.workspace
    room.app.opener.open_source(Source(example="reviews"))
    room.app.until(lambda: workspace.pairing)
    room.window.show_view("lessons")
    room.open("sure")
    room.click(room.page.onward)
    room.click(room.page.guide.try_button)
    room.app.until(lambda: workspace.pairing.source.example == "loans")
    assert room.app.opening.message.text() == plain(room.page.guide.yours)


@pytest.mark.parametrize("lesson", ["lime", "shapley"])
def test_the_longest_takeaways_leave_the_title_in_sight_on_a_laptop(room, lesson):
    room.window.resize(1366, 745)  # the screen, less a title bar
    room.open(lesson)
    room.press(Key.Key_1)
    room.press(Key.Key_PageDown)
    assert room.page.guide.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_the_review_is_whole_on_a_projector(room, size):
    room.window.resize(*size)
    room.click(room.view.bar.projector)
    room.open("words")
    assert room.content().verticalScrollBar().maximum() == 0


def test_going_back_to_a_step_computes_nothing_again(room):
    room.open("sure")
    first = room.page.scene
    room.open("sure", 1)
    room.open("sure")
    assert room.page.scene is first
    room.view.set_seed(2)
    room.settle()
    assert room.page.scene is not first


def test_the_contents_are_first_built_for_the_window_s_size(app):
    app.window.resize(1600, 960)
    view = Classroom(app).view
    first = view.contents
    view._refit()
    assert view.contents is first
