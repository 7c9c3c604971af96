"""An analysis that asks every question. `python -m tests.export.make_fixture` saves it in the current format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from engine import Analysis, Graph, Knowledge, Preparation
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.snapshot import FORMAT, Snapshot, figures_of
from engine.table.conditions import Condition
from engine.table.table import as_table
from engine.topics.change.question import ChangeQuestion
from engine.topics.data.question import DataQuestion
from engine.topics.direction.question import DirectionQuestion
from engine.topics.graph.question import GraphQuestion
from engine.topics.registry import TOPICS
from engine.topics.what_if.question import WhatIfQuestion

FIXTURES = Path(__file__).parent / "fixtures"

#: Names that would do harm if HTML, Python or a spreadsheet took them for anything but text.
AGE, COURSE = "age'); raise SystemExit #", '</script><img src="http://127.0.0.1:9/" onerror="document.title=1">'
PRACTICE, PASSED = "=practice {{ 7 * 7 }}", "passed\\"
UNUSED = ["secret salary", "secret name", "secret ward"]

#: The form builds the graph, and has no answer of its own. These rows are no series.
ANSWERING = [one.title for name, one in TOPICS.items() if name != "intake" and not (one.is_design or one.of_series)]


def every_question():
    random, rows = np.random.default_rng(5), 300
    age = random.uniform(-2, 2, rows)
    course = (random.random(rows) < expit(age)).astype(int)
    practice = course + 0.5 * age**2 + random.uniform(-1, 1, rows)
    passed = random.random(rows) < expit(course + practice + 0.5 * age - 1.5)
    frame = pd.DataFrame(
        {
            "secret salary": np.where(random.random(rows) < 0.1, np.nan, random.normal(50, 9, rows)),
            "secret name": [f"secret person {row}" for row in range(rows)],
            "secret ward": random.choice(["secret north", "secret south", "secret east"], rows),
            AGE: age,
            COURSE: course,
            PRACTICE: practice,
            PASSED: np.where(passed, "yes", "no"),
        }
    )
    edges = [(AGE, COURSE), (AGE, PRACTICE), (AGE, PASSED), (COURSE, PRACTICE), (COURSE, PASSED), (PRACTICE, PASSED)]
    analysis = Analysis(
        name="<i>course</i>.csv",
        preparation=Preparation(filters=(Condition("secret ward", ("secret north", "secret south")),)),
        knowledge=Knowledge(tiers=[[AGE], [COURSE]]),
        graph=Graph(edges),
        treatment=COURSE,
        outcome=PASSED,
        seed=11,
        page="what_if",
        visited=tuple(TOPICS),
        data=DataQuestion(PASSED, (Condition(AGE, low=0.0),)),
        direction=DirectionQuestion(AGE, PRACTICE),
        structure=GraphQuestion(searched=True, search_columns=(AGE, COURSE, PRACTICE)),
        change=ChangeQuestion(COURSE),
        what_if=WhatIfQuestion(row=17, do={PRACTICE: 2.5}),
    )
    return Snapshot(analysis).with_table(as_table(frame))


def main():
    snapshot = every_question()
    what_if = findings(snapshot)[-1].answers[0]
    snapshot = replace(snapshot, headlines={"what_if": {what_if.title: figures_of(what_if)}})
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / f"format-{FORMAT}{saved_file.SUFFIX}").write_bytes(saved_file.save(snapshot))


if __name__ == "__main__":
    main()
