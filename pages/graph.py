from engine.topics.drivers.answers import TITLE as DRIVERS
from pages.common import session
from pages.common.widgets import tabs
from pages.sections.data.codes import warn_of_codes
from pages.sections.data.row_order import ask_about_row_order
from pages.sections.data.substitution import offer_substitutions
from pages.sections.first_steps import require_table
from pages.sections.graph import checking, drawing, ranking, searching
from pages.sections.graph.changes import CHECK, DRAW, FIND, RANK
from pages.sections.next_steps import next_step

if session.source() is None and session.analysis().equations:
    drawing.typed_model()
else:
    study = require_table()
    warn_of_codes(study, study.table.variables)
    offer_substitutions()
    ask_about_row_order(study)
    # The ranking takes rows to be independent.
    ranked = {} if study.series else {RANK: ranking.tab}
    opened = tabs("graph", {DRAW: drawing.tab, FIND: searching.tab, **ranked, CHECK: checking.tab})
    if opened != DRAW and study.graph.arrows and session.analysis().explores(study):
        next_step("rank the causes of your outcome.", "See what drives it", "intervene", DRIVERS)
    elif opened != DRAW and study.graph.arrows:
        next_step("ask your graph what a change would do.", "Estimate an effect", "intervene", "Effect")
