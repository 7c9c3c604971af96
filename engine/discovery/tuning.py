"""The numbers that trade discovery's accuracy against its caution or its speed, with their reasons.

Costs, leads and slacks are in log evidence. Limits on input, the sizes of charts and the settings for batches and
series stay with their code. So do the constants of the direction combiner's features, which cannot change without
training it again.
"""

import numpy as np

# The local score

#: Fewer rows than these, in all and for each parent, fit noise as well as they fit a cause.
FEWEST_ROWS, ROWS_PER_PARENT = 10, 5
#: Each step of `density` divides the cost of an edge by this, so that its range spans about a factor of eight.
DENSITY_STEP = 1.7
#: The log prior odds against each optional part of a model, so that a line with even noise is the default.
OPTION_COST = 2.0
#: A numeric column with more distinct values than this is modelled by a density. A logit's time grows with its levels.
MOST_LEVELS = 12
#: An end of a numeric column is a pile if it holds this share of the rows, and this many times the values beside it.
PILE_SHARE, PILE_HEIGHT = 0.05, 4
#: Levels of a nominal cause, and of an ordered effect that is also tried as unordered: each costs coefficients.
MOST_NOMINAL_LEVELS, MOST_UNORDERED_LEVELS = 40, 7
#: Curves of each parent. A level carries less information than a number does, so it supports fewer.
MOST_CURVES, MOST_LOGIT_CURVES = 22, 5
#: Bounded curves of each column, for interactions, unequal spread and score tests. Products take its square.
FACTORS = 5
#: Smoothing starts from this light penalty, because a curve that starts flat takes many steps to recover.
FIRST_PENALTY = 3.0
#: A feature that keeps fewer degrees of freedom than this changes nothing but the time taken, and is dropped.
LEAST_FREEDOM = 0.08
#: The prior variance of each factor's coefficient in the log spread: spreads change mildly and smoothly.
SPREAD_PRIOR = 0.1 * 0.4 ** np.arange(FACTORS)
#: No residual widens the fitted spread more than one of this many times the mean, or outliers would invent edges.
LARGEST_RESIDUAL = 5.0
#: Rows further out than this many robust deviations lose weight. Normal noise seldom gets there.
OUTLYING = 3.0
#: Steps that choose the smoothness of a mean, that fit a spread, and that fit a logit. More seldom change a graph.
SMOOTHING_STEPS, SPREAD_STEPS, LOGIT_STEPS = 4, 3, 7
#: Noise counts as additive if richer models gain less than this a row, since they always gain something.
NEARLY_ADDITIVE = 0.015
#: Refits of the mean under new weights. Each gains less than the one before, and one under this a row is the last.
MOST_REWEIGHTINGS, WORTH_A_REFIT = 3, 0.15
#: Products and unequal spread seldom make up more than this a row, so a column's own scale is given up there.
SCALE_SLACK = 0.05
#: Dirichlet priors for a table's rows, from nearly deterministic to nearly even. The evidence averages over them.
CONCENTRATIONS = np.array([0.05, 0.15, 0.4, 1.0, 3.0, 30.0])
#: With this many rows for each of its parameters, a table leaves a regression little to save.
AMPLE_ROWS = 100
#: Rounds of adding products, and pairs a round. Each round costs a fit, and changes what the next one finds.
PRODUCT_ROUNDS, PAIRS_PER_ROUND = 4, 4
#: A round that gains less than this a row is the last.
WORTH_A_ROUND = 0.03
#: Products stop at these, in all and in one round, beyond which a fit overfits or its cubic cost takes over.
ROWS_PER_FEATURE, MOST_FEATURES, PRODUCTS_PER_ROUND = 4, 260, 45
#: The prior variance of a product falls by this with each degree, as under a Gaussian process.
PRODUCT_DECAY = 2.5
#: Products of high degree are worth their time only for an interaction with this much evidence.
STRONG_INTERACTION = 25.0

# Hints and rules of orientation

#: The z² beyond chance that each factor of a missing parent is expected to show: most of it in the smoothest.
PARENT_SIGNAL = 60 * 0.5 ** np.arange(FACTORS)
#: A score test understates the evidence, so a parent is tried when its test comes this close to paying.
HINT_SLACK = 3.0
#: A curve or bend that is worth this many times an edge's cost is beyond doubt, so no fit is spent on questioning it.
FIRM_WORTH = 6.0
#: The same two for a quick choice of parents. Changes beyond these take half the time and seldom help.
QUICK_HINT_SLACK, QUICK_FIRM_WORTH = 0.5, 2.0
#: Each hint that is tried costs a fit, and the hints are made anew after any that helps.
HINTS_TRIED = 3
#: Factors that are tested in pairs, which takes time in their square.
MOST_PAIRED_FACTORS = 150
#: With this correlation either column can pass for the other, and single steps cannot exchange them.
NEAR_COPY = 0.98
#: Unrelated settings stay below this z, even as the largest among hundreds of pairs of factors.
CHANCE_Z = 4.5
#: With this much more entropy, a column is three-quarters expected to be the effect. The greedy start heeds a fifth.
FULL_LEANING, LEAST_LEANING = 0.5, 0.2
#: An edge points the expected way unless the data object by this many standard errors.
LEANING_ERRORS = 1.25

# The search

#: Differences in score below this are rounding error.
TOLERANCE = 0.01
#: The usual work: enough to finish a sparse graph, and growing in line with the columns.
WORK_AT_LEAST, WORK_PER_COLUMN = 300, 70
#: The shares of it for turning edges, for choosing parents afresh, for both with escapes, and for testing directions.
TURNING_SHARE, MENDING_SHARE, ESCAPING_SHARE, DOUBTING_SHARE = 0.5, 0.25, 1.0, 0.6
#: Up to these rows, an answer should come at once. Past them, the later steps' work grows with the rows.
SHORT_TABLE = 2_000
#: The part of a short table's work that the later steps lose if the search on the first rows was cut short.
DENSE_CUT = 0.75
#: The spread of a random cost on each edge in a resample, which breaks exact ties and nothing else.
NUDGE = 0.2
#: An edge that loses this much when turned is not tried again, which saves most of the work on large samples.
PLAIN_LEAD = 25.0
#: The thorough search uses this many rows. Samples then grow by at most this factor, so that little changes at once.
FIRST_ROWS, MOST_GROWTH = 1_000, 10
#: Rows for `direction` in a close call, which runs once for each edge in question.
CLOSE_CALL_ROWS = 2_000
#: It turns an edge only at this probability or more. A line with normal noise gets about 0.5, which is no opinion.
CLOSE_CALL_OPINION = 0.55

# What is drawn, and what is called sure

#: The lead that rules out a rival with no more edges, which only the models' shapes tell apart: in log evidence,
#: and in its own standard errors, since neither model need be true.
SHAPE_MARGIN = (8.0, 2.33)
#: The same for a rival that needs more edges, such as one without a collider. That evidence assumes less.
EDGE_MARGIN = (2.0, 2.0)
#: Two causes lack a link that a chain would imply if they show under half of it, or under this many standard errors.
UNRELATED_Z = 2.0
#: An edge that there was no time to turn is still sure if its collider shows by this many standard errors.
CLEAR_COLLIDER = 3.0
#: Past this share of unsure edges, the models say little about a table, as they do about most real ones. An edge that
#: rests on their shapes alone then needs the second figure as its lead in each row.
MOST_UNSURE_SHARE, BEYOND_MISFIT = 0.5, 0.25
#: Rivals followed from each edge. Chains of reversals would otherwise grow exponentially.
MOST_VISITS = 3
#: Ranks that agree this well leave no noise to tell a direction from.
EXACT_CORRELATION = 0.9999
#: An edge's evidence must be this many of its own standard errors, or it only patches a few rows. Any misfit shows in
#: the spread or as a product, so an edge that rests on these alone needs the second figure.
STANDARD_ERRORS, OBLIQUE_STANDARD_ERRORS = 0.75, 2.0

# Hidden causes

#: Settings that leave less of a column's spread than this all but fix it.
SENSOR_NOISE = 0.25
#: A hidden cause among lines lets curves and unequal spread gain up to about 0.2 a row. More than this is a true bend.
NEARLY_STRAIGHT = 0.3
#: Lines are the rule in a table if this share of its numeric columns are nearly straight, and if its edges that fail
#: the test as lines outnumber those that pass by no more than this, as one hidden cause of three columns can make them.
STRAIGHT_SHARE, MOST_BENT_EXCESS = 0.9, 3
#: An edge gives way to a hidden cause only if it then fails a test at 5%: to drop it is the stronger claim.
LINE_COST = 2.0
#: Beside a hidden cause, a parent may be needless if its slope comes within this many standard errors of zero.
NEEDLESS_Z = 1.5
#: There, an edge's direction is sure if the reverse has this much more of Hansen's statistic, which is like a deviance.
CONFOUNDED_DIRECTION_LEAD = 6.0
#: The test for a hidden cause: its level over all pairs, and the degree of its polynomials, which reaches the tails.
CONFOUNDING_LEVEL, CONFOUNDING_DEGREE = 0.05, 4
#: The noise that is added to residuals before they are ranked, in interquartile ranges.
CONFOUNDING_BLUR = 0.1
#: Its chi-squared law needs the first count. Enough rows reject any model, so it looks at no more than the second.
FEWEST_CONFOUNDING_ROWS, MOST_CONFOUNDING_ROWS = 50, 3_000

# Ranking and checking graphs

#: A lead in BIC below this, a Bayes factor of about 150, does not settle a direction.
DECISIVE_BIC = 5.0
#: For a graph's claims and its residuals alike. The tests are approximate, so the level is strict.
CHECK_LEVEL = 0.01
#: A spread cannot be fitted on fewer rows than the first. Past the second, slight misfit passes for dependence.
FEWEST_RESIDUAL_ROWS, MOST_RESIDUAL_ROWS = 100, 2_000
#: A column with a larger share of ties than this has no noise that a regression could recover.
MOST_TIED = 0.05

# The direction of one pair

#: A direction is named from this probability on. About two real pairs in five reach it.
CONFIDENT = 0.75
#: A link, or a departure from a Gaussian line, must show at this level, so that one in a hundred slips through.
SCREENING_LEVEL = 0.01
#: Below this, the shortage of rows is the likeliest reason for an unclear answer.
SHORT_ROWS = 100
#: Where no direction can be read, the odds keep their side and lose their size: the probability stays near a half.
MOST_LOG_ODDS_UNREADABLE = 0.4
#: A residual this many robust spreads out bends a least-squares curve. All are then drawn in to the second figure.
WILD, DRAWN_IN = 8, 2
