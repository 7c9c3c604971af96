"""What the textbook procedure says, beside the verdict."""

from ...discovery.direction.additive import LEVEL
from ...discovery.direction.textbook import TextbookDirection
from ...discovery.direction.verdict import Direction
from ...phrasing import counted, number, percent
from ...stats.independence import FEW_ROWS, PERMUTATIONS
from ..common.answer import Answer
from .verdict import arrows


def suits_the_textbook(result: Direction) -> bool:
    """It needs a link between two measurements, with noise in it."""
    unreadable = result.verdict == "independent" or result.reason in ("few_values", "one_to_one")
    return result.rows_used >= FEW_ROWS and result.evidence[0].assumptions != "inapplicable" and not unreadable


def second_opinion_answer(textbook: TextbookDirection, result: Direction) -> Answer:
    named = arrows(result.x, result.y)
    if textbook.verdict == "undecided":
        finding = f"cannot choose: it {'rejects' if textbook.forward_p < LEVEL else 'accepts'} both directions"
    else:
        opposed = result.verdict in named and result.verdict != textbook.verdict
        stance = (
            "agrees with the verdict: it "
            if result.verdict == textbook.verdict
            else "disagrees with the verdict: it " * opposed
        )
        finding = f"{stance}accepts {named[textbook.verdict]} and rejects the reverse"
    return Answer(
        title="A second opinion",
        sentence=f"As a second opinion, the textbook procedure {finding}.",
        uncertainty=(
            f"Its p-values are {number(textbook.forward_p, 2)} for {named['forward']} and "
            f"{number(textbook.backward_p, 2)} for {named['backward']}; below {percent(LEVEL)} rejects. It is one "
            "test, which allows only for even noise. The verdict weighs more evidence, and does not depend on it."
        ),
        assumptions=("The effect is a smooth curve of the cause, plus noise that is the same everywhere.",),
        rows_used=f"Fitted on {counted(textbook.rows_fitted, 'row')}, and tested on {textbook.rows_tested:,}.",
        method=(
            "This repeats the additive-noise test with two public libraries. pyGAM fits each column on the other, and "
            f"hyppo's dHSIC compares each residual and its input with {PERMUTATIONS} reshuffles, so no p-value is "
            f"below {number(1 / (1 + PERMUTATIONS))}.",
        ),
    )
