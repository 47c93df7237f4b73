from xai_desktop.examples.shared import shared_example


def test_an_example_is_trained_once_and_nobody_changes_anothers_rows():
    one = shared_example("reviews")
    before = one.rows.iloc[0, 0]
    one.rows.iloc[0, 0] = "changed"
    other = shared_example("reviews")
    assert other.model is one.model
    assert other.rows.iloc[0, 0] == before
