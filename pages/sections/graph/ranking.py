"""The tab that ranks every order, or every graph, of a few columns."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.graph.diagram import Diagram
from engine.topics.common.answer import Answer
from engine.topics.common.study import Study
from engine.topics.graph.question import GraphQuestion, rankable
from engine.topics.graph.ranking import RANKING, Ranking, ranking_answer
from pages.common import session
from pages.common.components.graph_editor import graph_editor
from pages.common.display import download, folded_table, show, text
from pages.common.widgets import Form, bound

from . import changes

_CRITERIA = {"score": "Orders, by score", "independence": "Orders, by independence", "bic": "All graphs, by BIC"}
_LEVELS = (0.00001, 0.0001, 0.001, 0.01, 0.05, 0.1, 1.0)
_COLUMNS = {
    "Order": st.column_config.TextColumn(help="Each variable may be caused by all that come before it."),
    "Score": st.column_config.NumberColumn(format="%.3f", help="How closely the order fits. Higher is better."),
    "p-value": st.column_config.NumberColumn(format="%.2g"),
    "BIC": st.column_config.NumberColumn(format="%.1f", help="Fit less a cost for complexity. Higher is better."),
}


def _from_the_top(field: str, value: Any) -> None:
    session.ask("structure", **{field: value}, ranking_row=0)


def _controls(question: GraphQuestion, study: Study) -> None:
    criterion, columns, level = st.columns([3, 6, 2], gap="medium")
    with criterion:
        bound(
            st.selectbox,
            "structure.criterion",
            question.criterion,
            partial(_from_the_top, "criterion"),
            "Rank",
            list(_CRITERIA),
            format_func=_CRITERIA.get,
            help="An order lists the variables from first cause to last effect. Its score is how closely it fits; "
            "independence asks whether only unrelated noise is left. BIC weighs a graph's fit against its edges.",
        )
    with columns:
        bound(
            st.multiselect,
            "structure.ranking_columns",
            question.ranking_columns,
            partial(_from_the_top, "ranking_columns"),
            f"Columns (2 to {question.most_ranked})",
            rankable(study),
            max_selections=question.most_ranked,
            help="Numeric columns only. For more columns, or for categories, use the search.",
        )
    with level:
        Form("structure", question)(
            st.selectbox,
            "pruning_level",
            "Prune above p =",
            sorted({*_LEVELS, question.pruning_level}),
            format_func=lambda value: "Keep all" if value == 1 else f"{value:.5f}".rstrip("0"),
            disabled=question.criterion == "bic",
            help="An edge is dropped when the p-value of “its curve is flat” is above this level.",
        )


def _tables(ranking: Ranking, answer: Answer) -> None:
    key = f"ranking of {ranking.families.names} by {ranking.criterion} less {ranking.ruled_out}"

    def picked() -> None:
        session.ask("structure", ranking_row=next(iter(st.session_state[key].selection.rows), 0))

    text("Pick a row, in the first column, to draw its graph.", "note")
    st.dataframe(
        answer.tables[RANKING],
        key=key,
        hide_index=True,
        column_config=_COLUMNS,
        on_select=picked,
        selection_mode="single-row-required",
        selection_default={"selection": {"rows": [ranking.row]}},
        height=min(35 * len(ranking.table), 525) + 38,
    )
    download(answer.tables[RANKING], "ranking download")
    for caption, frame in answer.tables.items():
        if caption != RANKING:
            folded_table(caption, frame, f"ranking:{caption}")


def _chosen(ranking: Ranking, answer: Answer) -> None:
    changes.adopt_button("Adopt this graph", Diagram(ranking.graph))
    graph_editor("ranked graph", answer.drawings[0])


def tab() -> None:
    question, study = changes.asked()
    if len(rankable(study)) < 2:
        text("Ranking every graph takes at least two numeric columns. The search takes columns of any kind.", "hint")
        return
    session.ask("structure", ranked=True)
    _controls(question, study)
    if len(question.ranking_columns or ()) < 2:
        text("Choose at least two columns.", "hint")
        return
    ranking = question.ranking(study)
    answer = ranking_answer(ranking)
    left, right = st.columns(2, gap="medium")
    with left:
        show(replace(answer, tables={}), partial(_chosen, ranking, answer))
    with right:
        _tables(ranking, answer)
