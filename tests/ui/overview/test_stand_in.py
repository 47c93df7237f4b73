import numpy as np
import pytest

from tests.examples.test_held_out import noise
from tests.ui.overview.test_overview_view import assert_all_drawn, overview, settled, shown
from xai_desktop.workspace.opening import Pieces, advance


@pytest.mark.slow
def test_every_page_judges_a_stand_in_on_held_out_rows(app, tmp_path):
    pairing = advance(Pieces(noise("table", tmp_path)))[1]
    view, held = overview(app, pairing), pairing.model.held_out
    shown(app, view, view.groups)
    notes = assert_all_drawn(settled(app))
    assert f"{len(held)} held-out rows" in notes["Right and wrong"]
    assert f"{len(held)} held-out rows" in notes["What matters, five ways"]
    assert "held-out rows only" in notes["How the groups fare"]
    assert view.work.result("permutation").rows == len(held)

    rows = pairing.table.iloc[held]
    wrong = pairing.model.estimator.predict(rows.drop(columns="y")) != rows["y"].to_numpy()
    mistakes = [group.figures[-1] for group in view.work.result("groups").groups]
    assert sum(one.rows for one in mistakes) == len(held)
    assert np.isclose(sum(one.value * one.rows for one in mistakes), wrong.sum())
