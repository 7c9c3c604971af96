"""A simulated pair beside the reverse model's imitation of it."""

import numpy as np

from ...discovery.direction.playground import PlayedPair, Recipe
from ...phrasing import counted, percent
from ..common.answer import Answer
from ..common.charts import chart
from .fits import residual_charts, scatter
from .verdict import BACKWARD, FORWARD, verdict_sentence


def playground_answer(trial: PlayedPair) -> Answer:
    x, y = trial.forward.cause.values, trial.forward.effect.values
    samples = (
        chart(scatter(x, y, FORWARD), title="X → Y: the true model's sample", x="X", y="Y"),
        chart(
            scatter(trial.imitation, y, BACKWARD), title="Y → X: the best imitation by the reverse model", x="X", y="Y"
        ),
    )
    both = np.concatenate([x, trial.imitation])
    for figure in samples:
        figure.update_layout(xaxis_range=[both.min() - 0.2, both.max() + 0.2], margin_t=32)
    chance = percent(trial.result.probability)
    shown = f" The charts show {len(x):,} of them." if len(x) < trial.recipe.rows else ""
    return Answer(
        title="Playground",
        sentence=_lesson(trial.recipe),
        uncertainty=(
            f"Here X truly causes Y. {verdict_sentence(trial.result)} The probability of X → Y is {chance}. "
            "The lower charts show the residuals, which are what a fitted curve misses: only the true direction need "
            "leave an even band." + " Now try Gaussian noise, and then a curve." * (trial.recipe == Recipe())
        ),
        charts=(*samples, *residual_charts(trial.result, trial.forward, trial.backward)),
        rows_used=f"{counted(trial.recipe.rows, 'simulated row')}.{shown}",
        method=(
            "Y is the chosen function of X, plus noise. X is drawn from the same distribution as the noise.",
            "The imitation fits X as a curve of Y, then adds that fit's residuals in random order, so that they have "
            "nothing to do with Y. If the reverse model were true, this would not change the picture.",
        ),
        headline={"probability": trial.result.probability},
    )


def _lesson(recipe: Recipe) -> str:
    if recipe.widening:
        return "When the noise's spread varies, the additive-noise test can reject both ways, and other methods decide."
    if recipe.function != "line":
        return "A curve reveals the direction with any noise: the true band is even in height, the imitation in width."
    if recipe.noise == "gaussian":
        return "A line with Gaussian noise is an ellipse, which either direction can make, so no method can tell."
    if recipe.noise == "uniform":
        return "A line with uniform noise has upright edges and sharp corners, which the reverse model cannot make."
    return "Noise with a long tail throws points up or down from the line, but the reverse model throws them sideways."
