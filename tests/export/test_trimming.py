from dataclasses import replace

import pytest

from engine import Analysis, Condition, Cut, Graph, InputError, Knowledge, Lags, Log, Preparation
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.report import report
from engine.export.snapshot import figures_of, to_json
from engine.export.trimming import needed_columns, trimmed
from engine.table.roles import Roles
from engine.topics.direction.question import DirectionQuestion
from engine.topics.effect.question import EffectQuestion
from engine.topics.graph.question import GraphQuestion

from .make_fixture import AGE, COURSE, PRACTICE, UNUSED, every_question

SALARY, NAME, WARD = UNUSED


@pytest.fixture(scope="module")
def snapshot():
    return every_question()


def withholding(snapshot, *names, **changes):
    return trimmed(replace(snapshot, analysis=replace(snapshot.analysis, withheld=names, **changes)))


def figures(found):
    return {(each.topic, answer.title): figures_of(answer) for each in found for answer in each.answers}


def test_leaving_out_columns_changes_no_number_and_leaves_no_trace(snapshot):
    content = saved_file.save(withholding(snapshot, *UNUSED).snapshot)
    shared = saved_file.load(content)
    again = findings(shared)
    assert figures(again) == figures(findings(snapshot))
    assert b"secret" not in content
    assert "secret" not in shared.table.frame.to_csv()
    assert "secret" not in report(shared, again).split("<body>")[1]


def test_a_search_of_every_column_gives_way_and_the_rest_of_its_page_stays(snapshot):
    looked = GraphQuestion({AGE: (1.0, 2.0), SALARY: (0.0, 0.0)}, searched=True, found_edge=(SALARY, AGE), checked=True)
    shared = withholding(
        replace(snapshot, headlines={"graph": {"The search": {"edges": f"{SALARY} → {AGE}"}}}),
        *UNUSED,
        structure=looked,
        direction=DirectionQuestion(AGE, PRACTICE, given=(SALARY,)),
        knowledge=Knowledge(tiers=[[SALARY, AGE], [COURSE]]),
    )
    analysis = shared.snapshot.analysis
    assert (analysis.structure.searched, analysis.structure.checked) == (False, True)
    assert "direction" not in analysis.asked()
    assert b"secret" not in to_json(shared.snapshot)
    assert sum("are not shared" in remark for remark in shared.remarks) == 2


@pytest.mark.parametrize(
    ("names", "changes", "message"),
    [
        ([AGE], {}, "answers rest on “age"),
        ([WARD], {"effect": EffectQuestion(cluster=WARD)}, "answers rest on “secret ward”"),
        (list(every_question().table.kinds), {}, "at least one"),
    ],
)
def test_a_column_whose_loss_would_change_an_answer_is_refused(snapshot, names, changes, message):
    with pytest.raises(InputError, match=message):
        withholding(snapshot, *names, **changes)


def test_a_column_takes_its_logarithm_and_lags_with_it_and_a_cut_is_named(snapshot):
    log, cut = Log(SALARY), Cut(SALARY, 50)
    preparation = Preparation(logs=(log,), cuts=(cut,), lags=Lags((log.name,)))
    shared = withholding(snapshot, SALARY, preparation=preparation)
    assert [name for name in shared.snapshot.table.kinds if SALARY in name] == [cut.name]
    assert f"“{cut.name}” still goes out, and it is made from “{SALARY}”." in shared.remarks

    needing = Analysis(preparation=preparation, graph=Graph([(log.name, AGE)]))
    assert needed_columns(needing, needing.study(snapshot.table)) == [SALARY, AGE, log.name]
    with pytest.raises(InputError, match=f"gives away “{SALARY}”"):
        withholding(replace(snapshot, analysis=needing), SALARY)


def test_a_trimmed_report_says_that_rows_were_filtered_even_when_it_is_trimmed_again(snapshot):
    filters = Condition(WARD, ("secret north",)), Condition(AGE, low=0.0)
    once = withholding(replace(snapshot, analysis=Analysis(preparation=Preparation(filters=filters))), WARD).snapshot
    rows = ((snapshot.table.frame[WARD] == "secret north") & (snapshot.table.frame[AGE] >= 0)).sum()
    for shared in (once, withholding(once, SALARY).snapshot):
        page = report(shared, [])
        assert f"kept the {rows} of 300 rows where a column that is left out meets a condition and age" in page
        assert "secret north" not in page


def test_a_column_with_a_role_is_needed_and_keeps_its_role(snapshot):
    weighted = replace(snapshot, analysis=Analysis(preparation=Preparation(roles=Roles(weight=SALARY))))
    with pytest.raises(InputError, match=f"answers rest on “{SALARY}”"):
        withholding(weighted, SALARY)
    shared = saved_file.load(saved_file.save(withholding(weighted, NAME).snapshot))
    assert shared.analysis.study(shared.table).table.roles == Roles(weight=SALARY)


def test_rows_that_were_filtered_out_leave_no_text_behind(snapshot):
    work = snapshot.with_table(replace(snapshot.table, frame=snapshot.table.frame.astype({WARD: "category"})))
    shared = saved_file.load(saved_file.save(withholding(work, SALARY).snapshot))
    assert list(shared.table.frame[WARD].cat.categories) == ["secret north", "secret south"]
