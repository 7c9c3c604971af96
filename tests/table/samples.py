"""One small table of mixed kinds, and ways to save it."""

import io

import numpy as np
import pandas as pd


def mixed(rows=40):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "city": random.choice(["Zürich", "São Paulo", "New York, NY"], rows),
            "visit date": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 400, rows), "D"),
            "age": random.integers(18, 80, rows),
            "income": random.lognormal(8, 1, rows).round(2),
            "change": random.normal(0, 3, rows).round(1),
            "smoker": random.choice(["yes", "no"], rows),
            "member": random.choice([True, False], rows),
        }
    )
    return frame.assign(change=frame["change"].mask(frame.index.isin([3, 9])))


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False, **options})


def as_workbook(sheets, **options):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, **options)
    return file.getvalue()


def subjects(seed, groups=80, each=5):
    """Four unrelated columns, each with half its variance between subjects."""
    random, who = np.random.default_rng(seed), np.arange(groups).repeat(each)
    values = random.normal(size=(groups, 4))[who] + random.normal(size=(len(who), 4))
    return pd.DataFrame(values, columns=list("wxyz")).assign(subject_id=who)
