"""From an upload to the effect on a duration, and on to a colleague."""

import numpy as np

from tests.queries import trials

from .driver import choose, click, go_to, sentences, upload, visit
from .sharing import main_text, share


def test_a_duration_is_settled_before_its_number_and_travels_in_a_link(page, browser, tmp_path):
    frame = trials.cohort(np.random.default_rng(0))
    frame.assign(status=frame.pop("died") * (1 + frame.b)).to_csv(tmp_path / "cohort.csv", index=False)
    upload(page, tmp_path / "cohort.csv")
    click(page, "Next: ask your question")
    choose(page, "What outcome do you want to explain?", "time")
    choose(page, "What was changed?", "t")
    click(page, "These were all fixed beforehand")
    click(page, "Get the answer")
    assert "status = 1 or 2" in sentences(page)[0] and "95%" not in main_text(page)
    click(page, "It was settled at the start")
    answer = sentences(page)[0]
    assert "raises the time until “status = 1 or 2”" in answer

    guest = visit(browser, share(page)[0])
    assert sentences(guest)[0] == answer
    go_to(guest, "What-if")
    assert "cannot take a duration" in sentences(guest)[0]
