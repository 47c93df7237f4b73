from xai_desktop.ui.editors.image.painter import Painter


def told(painter):
    return painter.hint.toolTip() + painter.canvas.accessibleDescription()


def test_digits_are_offered_only_where_they_pick_a_tool(qtbot):
    whole, single = Painter(), Painter(tools=("hide",), overlays=())
    qtbot.addWidget(whole)
    qtbot.addWidget(single)
    assert told(whole).count("1 to 5: tools") == 2
    whole.pass_digits_on()
    for each in (whole, single):
        assert "tools" not in told(each)
        assert told(each).count("I: invert") == 2
