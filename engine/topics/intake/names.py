"""What columns' names say about them. A wrong guess at timing biases an answer, so each rule here is narrow."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from ...table.names import name_words, word_set

_OUTCOMES = word_set(
    "y outcome target result response churn churned converted conversion retained retention recovered recovery "
    "survived survival died death mortality relapse readmitted readmission success"
)
_TREATMENTS = word_set(
    "treat treatment treated trt tx arm arms variant intervention exposure exposed drug dose policy law program "
    "programme randomised randomized randomisation randomization assignment assigned"
)
#: A table with one of these beside "treatment" more likely records what else was taken, or how much.
_SIDE_TREATMENTS = word_set("drug dose exposure exposed")
_RANDOM = word_set("arm arms random randomised randomized randomisation randomization")
_FROM_BIRTH = word_set("age sex gender male female race ethnicity black white nonwhite hispanic asian dob birthyear")
_PLACES = word_set("region country county province district")
_CALENDAR = word_set("year quarter month season weekday date")
#: These leave the meaning of the word beside them as it is, unlike "gestational" in "gestational age".
_NEUTRAL = word_set("is was has group band category cat code flag status years yrs patient customer user participant")
_BASELINE = word_set("baseline pretest pretreatment preintervention prerandomisation prerandomization")
_EARLIER, _LATER = word_set("pre before prior previous initial"), word_set("post after final later")
#: Numbers after these only count the columns.
_NUMBERED = word_set("var col column item feature question dim unnamed")


#: When a measure was taken again, as in "bdi.2m" and "pain_week6".
_PERIOD = "(?:[hdwmy]|hrs?|hours?|days?|wks?|weeks?|mos?|months?|yrs?|years?)"
_VISIT = re.compile(rf"[\W_](?:\d+[\W_]?{_PERIOD}|{_PERIOD}[\W_]?\d+)$", re.IGNORECASE)


def words(name: str) -> list[str]:
    """`preTest_2` is pre, test and 2."""
    return re.findall(r"[^\W\d_]+|\d+", name_words(name))


def _is_just(name: str, vocabulary: Collection[str]) -> bool:
    telling = set(words(name)) - _NEUTRAL
    return bool(telling) and telling.issubset(vocabulary)


def is_outcome(name: str) -> bool:
    return _is_just(name, _OUTCOMES)


def is_treatment(name: str) -> bool:
    return _is_just(name, _TREATMENTS | {"random"})


def may_be_side_treatment(name: str) -> bool:
    return _is_just(name, _SIDE_TREATMENTS)


def may_name_arms(name: str) -> bool:
    return _is_just(name, _TREATMENTS | {"cond", "condition"})


def says_random(name: str) -> bool:
    return is_treatment(name) and not _RANDOM.isdisjoint(words(name))


def is_fixed_at_birth(name: str) -> bool:
    return _is_just(name, _FROM_BIRTH) or set(words(name)) - {"of"} in ({"birth", "year"}, {"birth", "date"})


def is_calendar(name: str) -> bool:
    return _is_just(name, _CALENDAR) or words(name) == ["day", "of", "week"]


def _has_counterpart(name: str, markers: Collection[str], others: Sequence[str]) -> bool:
    """As "pre_score" has in "score" or "post_score", and "pre_tax_income" has not in "income"."""

    def stem(text: str) -> set[str]:
        return set(words(_VISIT.sub("", text))) - _EARLIER - _LATER

    marked = any(word in markers for word in words(name))
    return marked and bool(stem(name)) and any(stem(other) == stem(name) for other in others if other != name)


def _has_twin(name: str, prefix: str, other_prefix: str, others: Sequence[str]) -> bool:
    """As "Prewt" has in "Postwt", where nothing sets the prefix apart."""
    stem = name.lower().removeprefix(prefix)
    return stem not in ("", name.lower()) and other_prefix + stem in map(str.lower, others)


def is_baseline(name: str, others: Sequence[str]) -> bool:
    said = words(name)
    named = not _BASELINE.isdisjoint([*said, *map("".join, pairwise(said))]) or _is_just(name, _PLACES)
    return named or _has_counterpart(name, _EARLIER, others) or _has_twin(name, "pre", "post", others)


def is_follow_up(name: str, others: Sequence[str]) -> bool:
    named = any(marker in "".join(words(name)) for marker in ("followup", "posttest", "posttreatment"))
    return named or _has_counterpart(name, _LATER, others) or _has_twin(name, "post", "pre", others)


def wave(name: str) -> tuple[str, int] | None:
    """The measure and the number in a name such as "earnings78". With a space, as in "Bridge 2", it is a label."""
    match words(name) if " " not in name else ():
        case [measure, count] if count.isdecimal() and len(measure) > 1 and measure not in _NUMBERED:
            return measure, int(count[:9])
    return None
