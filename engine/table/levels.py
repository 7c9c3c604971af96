"""The order in which a reader would put a column's text values."""

import calendar
import re
from collections.abc import Iterable, Sequence

YES, NO = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "sim"}, {"no", "n", "false", "f", "nein", "non", "não"}
_OFF = re.compile(
    r"(no|not|non|never|without)\b.*|un(treated|exposed|vaccinated|employed|married|insured)|non\w+|control( group)?|"
    r"ctrl|placebo|sham|baseline|standard|holdout|absent|off|neg(ative)?|-|fail(ed|ure)?|before|pre|"
    r"inactive|disabled|healthy|normal|benign|rejected|denied|lost|loss|old|bad|"
    r"(usual|standard|routine)( of)? (care|treatment|therapy)|(treatment|care|business) as usual|tau|bau|"
    r"wait(ing)? ?list( control)?|vehicle|saline"
)
_ON = re.compile(r"treat(ed|ment)( group)?|drug|intervention|exposed|case|test|variant|present|on|pos(itive)?|\+|died")

# Each scale runs from low to high; words for the same step are joined by "/".
_SCALES = (
    "none/no, very low/lowest, low/lo/lower, medium/med/mid/middle/moderate/average/normal, high/hi/higher/upper, "
    "very high/vhigh/highest, critical/extreme",
    "never/no, almost never/very rarely, rarely/seldom, occasionally, sometimes, often/frequently, "
    "usually/very often/most of the time, almost always, always",
    "never, yearly/annually, quarterly, monthly, weekly, daily",
    "strongly disagree, disagree, somewhat disagree/slightly disagree, neutral/undecided/neither/"
    "neither agree nor disagree, somewhat agree/slightly agree, agree, strongly agree",
    "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, somewhat dissatisfied, neutral/"
    "neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "very negative, negative, neutral, positive, very positive",
    "not at all, a little/slightly, somewhat, moderately, quite a bit, very/a lot/very much, extremely",
    "terrible/very poor/very bad, poor/bad, below average, fair, average/ok/okay, above average, good, very good, "
    "great, excellent, outstanding",
    "much worse, worse, same/no change/unchanged, better, much better",
    "none/absent/normal, minimal, mild/light/slight, moderate, severe/heavy/marked, very severe/critical",
    "tiny/very small/extra small, small/short, medium/med, large/big/long/tall, very large/extra large/huge",
    "xxs, xs, s, m, l, xl, xxl",
    "cold, cool, mild, warm, hot",
    "infant, child, teen/teenager/adolescent, young/young adult/youth, adult, middle/middle aged, old/senior/elderly",
    "underweight, normal/normal weight/healthy, overweight, obese",
    "beginner/novice/junior, intermediate/mid, advanced/senior, expert",
    "bronze, silver, gold, platinum",
    "first, second, third, fourth, fifth",
    "i, ii, iii, iv, v",
    "none, primary/elementary/less than high school, some high school, secondary/high school/highschool, "
    "some college, associate, tertiary/college/university/bachelor/bachelors/bachelor's/bachelor's degree/"
    "bachelor's degree or higher, master/masters/master's/master's degree/graduate/postgraduate, phd/doctorate",
)
_STEPS = [
    {word: step for step, words in enumerate(scale.split(", ")) for word in words.split("/")} for scale in _SCALES
]
_CALENDARS = [
    {word: step for step, name in enumerate(names) for word in (name.lower(), name.lower()[:3])}
    for names in (calendar.month_name[1:], calendar.day_name)
]
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?)(k?)"
_BAND = re.compile(
    rf"(<=?|≤|under |below |less than |up to )? ?(>=?|≥|over |above |more than )?[\[( ]?{_AMOUNT}"
    rf"( ?(?:-|–|to|, (?=.*[\])])) ?{_AMOUNT})?[\])]?([-+]| or more| (?:and|or) (?:over|older|above))?( [a-z]+)?"
)
_NUMBERED = re.compile(r"(-?\d+)(?:\W+([^\W\d].*?)\)?)?")
_JOINT = re.compile(r"[-_.](?<=[a-z].)(?=[a-z])")
_OFF_THE_SCALE = re.compile(r"know|refus|applicable|not sure|answer|other|missing|n/a")


def _plain(level: str) -> str:
    return _JOINT.sub(" ", level.strip().casefold())


def _all_matches(pattern: re.Pattern[str], texts: Iterable[str]) -> list[re.Match[str]]:
    """Empty unless every text matches."""
    found = []
    for text in texts:
        if not (match := pattern.fullmatch(text)):
            return []
        found.append(match)
    return found


def _band_order(levels: Sequence[str]) -> list[tuple[float, int]] | None:
    """For bands such as "under 18", "18-64" and "65+"."""
    bands = _all_matches(_BAND, map(_plain, levels))
    if not any(band[1] or band[2] or band[5] or band[8] or band[9] for band in bands):
        return None
    return [
        (float(band[3].replace(",", "")) * (1000 if band[4] else 1), bool(band[2]) - bool(band[1])) for band in bands
    ]


def _by_steps(levels: Sequence[str], scales: Sequence[dict[str, int]]) -> list[str] | None:
    for word in map(_plain, levels):
        if not (scales := [steps for steps in scales if word in steps]):
            return None
    return sorted(levels, key=lambda level: (scales[0][_plain(level)], level))


def _numbered_order(levels: Sequence[str]) -> list[str] | None:
    """For "1 - Low", "2", "3", "4 - High". Where every number has a label, the numbers may be mere codes."""
    steps = {int(step[1]): step for step in _all_matches(_NUMBERED, levels)}
    labelled = {step[2]: step.string for step in steps.values() if step[2]}
    if len(steps) < len(levels) or not labelled or _OFF_THE_SCALE.search(" ".join(labelled).lower()):
        return None
    if len(labelled) == len(levels):
        return [labelled[label] for label in _by_steps(list(labelled), _STEPS) or ()] or None
    is_partly_labelled = any(not step[2] for step in steps.values()) and max(steps) - min(steps) <= 10
    return [steps[number].string for number in sorted(steps)] if is_partly_labelled else None


def scale_order(levels: Sequence[str]) -> list[str] | None:
    """From low to high, if these are the steps of a well-known or numbered scale, or bands of a number."""
    if bands := _band_order(levels):
        return [level for _, level in sorted(zip(bands, levels, strict=True))]
    return _by_steps(levels, _STEPS) or _numbered_order(levels)


def _polarity(level: str) -> int:
    word = _plain(level)
    return bool(word in YES or _ON.fullmatch(word)) - bool(word in NO or _OFF.fullmatch(word))


def natural_order(levels: Sequence[str]) -> list[str]:
    """No before yes, low before high, March before April; otherwise the order given."""
    if known := scale_order(levels) or _by_steps(levels, _CALENDARS):
        return known
    return sorted(levels, key=_polarity) if len(levels) == 2 else list(levels)
