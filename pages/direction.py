from pages.common import session
from pages.common.widgets import tabs
from pages.sections.direction.all_pairs import all_pairs
from pages.sections.direction.one_pair import sample_size, verdict
from pages.sections.direction.playground import playground
from pages.sections.next_steps import next_step

on_the_table = {"Verdict": verdict, "Sample size": sample_size, "All pairs": all_pairs}
simulated = {"Playground": playground}
if session.source() is None:
    tabs("direction", simulated | on_the_table)
    next_step("once you know what causes what, you can ask what would have happened.", "Type a model", "what_if")
else:
    if session.study().series:
        del on_the_table["Sample size"]  # It adds rows in random order, and knows of no lead.
    tabs("direction", on_the_table | simulated)
    next_step("two columns alone can mislead. A graph weighs them all together.", "Go to the graph", "graph")
