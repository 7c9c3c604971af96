"""What a column's name says about its content."""

import re
from collections.abc import Container

_UNITS = (
    "subject|subj|patient|participant|person|individual|respondent|user|customer|client|member|employee|worker|pupil|"
    "student|teacher|doctor|physician|judge|driver|player|mother|animal|mouse|rat|litter|cage|herd|household|hh|family|"
    "school|classroom|class|university|hospital|clinic|ward|practice|centre|center|site|store|shop|outlet|branch|firm|"
    "company|team|farm|plot|village|town|city|municipality|county|district|province|state|country|neighbou?rhood|"
    "community|cluster|psu|unit"
)
_CATEGORIES = (
    "origin|region|race|ethnicity|nationality|religion|language|occupation|job|industry|sector|department|marital|"
    "marital status|birthplace|colou?r|brand|make|type|category|species|breed|diagnosis|channel|zip|zipcode|postcode|"
    "fips|strat|stratum|strata|batch"
)
_TIMES = "time|date|day|week|month|quarter|year|yr|hour|minute|period|wave|visit|round|session|trial|step|lag"
_AMOUNTS = "age|dose|rank|score|size|count|level|grade|education|educ|income|price|amount|duration|bin|band"
_SUFFIX = "id|code|key|name|number|num|no|nr"

_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_CALENDAR = re.compile("year|yr|quarter|qtr|month|week|day")
#: The largest first.
_PLACES = ("country", "state|province", "county|district|municipality|ward")
_IDENTIFIER = re.compile(
    rf"(.* )?(id|uuid|guid)|id .*|seqn|[psh]id|idcode|({_UNITS}|{_CATEGORIES}|order|account|product|item|case|group)id|"
    r"(dist|sch|stud|fam|cust|emp|pat|org)id|"
    rf"({_UNITS}|sample|case|record|row|serial|account|order|invoice|phone) (number|no|nr)"
)
_UNIT = re.compile(rf"((study|trial|home|primary|treating|us) )?({_UNITS})( ?({_SUFFIX}))?")
_CODE = re.compile(rf"(.* )?(code|type|origin)|({_CATEGORIES})( ({_SUFFIX}))?")
_NO_UNIT = re.compile(
    rf"\b({_CATEGORIES}|{_TIMES}|{_AMOUNTS}|cat|sample|record|row|serial|treatment|arm|condition|variant)(s|id)?\b"
)
_WEIGHT = re.compile(
    r"(.* )?((sampl(e|ing)|samp|survey|svy|final|fnl|design|person|per|household|hh|pop(ulation)?|base|p|pw) ?"
    r"(weights?|wt|wgt|wght)|wgt|wght|pw|ipw)|wt(mec|int|fa|ss).*"
)
_BATCH = re.compile(rf"(batch|site|plate|lab|laboratory|experiment|regime|cohort|study)( ?({_SUFFIX}))?")


def name_words(name: object) -> str:
    """Both customerID and Customer_Id become two words in lower case."""
    return " ".join(_WORD.findall(_HUMP.sub(" ", str(name)))).lower()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_named_as_identifier(name: object) -> bool:
    return bool(_IDENTIFIER.fullmatch(name_words(name)))


def is_named_as_unit(name: object) -> bool:
    """After someone or somewhere that can be observed many times."""
    return bool(_UNIT.fullmatch(name_words(name)))


def is_named_as_no_unit(name: object) -> bool:
    """After a category, a time or an amount."""
    return bool(_NO_UNIT.search(name_words(name)))


def is_named_as_calendar(name: object) -> bool:
    return bool(_CALENDAR.fullmatch(name_words(name)))


def is_named_as_part_of(name: object, whole: object) -> bool:
    """As a district is of a state."""
    inner, outer = (
        [rank for rank, places in enumerate(_PLACES) if re.fullmatch(rf"({places})( ?({_SUFFIX}))?", name_words(one))]
        for one in (name, whole)
    )
    return bool(inner and outer and inner > outer)


def may_hold_labels(name: object) -> bool:
    """Named as an identifier, a unit or a code."""
    words = name_words(name)
    return any(pattern.fullmatch(words) for pattern in (_IDENTIFIER, _UNIT, _CODE))


def is_named_as_weight(name: object) -> bool:
    return bool(_WEIGHT.fullmatch(name_words(name)))


def is_named_as_batch(name: object) -> bool:
    return bool(_BATCH.fullmatch(name_words(name)))


def unused_name(name: str, taken: Container[str]) -> str:
    """For a column that the engine adds."""
    return unused_name(f"{name} ", taken) if name in taken else name
