"""How a headline says that the data do not settle its number."""

from ...estimation.estimate import POOR_OVERLAP
from ...phrasing import percent


def capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def headline(claim: str, unsupported: float, whom: str = "") -> str:
    """The claim as a sentence or, where few rows can be compared, as the model's guess. `whom` leads either."""
    if unsupported > POOR_OVERLAP:
        claim = (
            f"the data give no firm answer, because {percent(unsupported)} of the rows have nothing like them to "
            "compare with." + f" Leaning on the model, {claim}" * bool(claim)
        )
    return capitalised(whom + claim)
