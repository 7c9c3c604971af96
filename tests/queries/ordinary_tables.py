"""Tables of kinds that people often bring, each with a known effect of `t` on `y`."""

import io
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

import engine


@dataclass(frozen=True)
class Study:
    frame: pd.DataFrame
    truth: float
    confounders: tuple = ()
    instrument: str | None = None
    #: What only the user can say. All else is left to the defaults.
    roles: engine.Roles | None = None
    options: dict = field(default_factory=dict)
    #: The clusters that a statistician would name, for the standard method.
    cluster: str | None = None

    @property
    def graph(self):
        edges = [("t", "y"), *((name, end) for name in self.confounders for end in "ty")]
        return engine.Graph([*edges, (self.instrument, "t")], [("t", "y")]) if self.instrument else engine.Graph(edges)

    def table(self):
        read = engine.read_table(io.BytesIO(self.frame.to_csv(index=False).encode()))
        return engine.prepare(read, engine.Preparation(roles=self.roles))

    def effect(self):
        return engine.effect(self.table(), self.graph, "t", "y", **self.options)


def flips(random, chance):
    return 1 * (random.random(len(chance)) < chance)


def stores(random, count=100, rows=2000, varying=0.0, numbered=False):
    """The store confounds the treatment. With `varying`, the effect is greater where the treatment is commoner."""
    store, (own, x) = random.integers(count, size=rows), (random.normal(size=count), random.normal(size=rows))
    t = flips(random, expit(own[store] + 0.5 * x))
    y = t * (1 + varying * (own[store] + own[store] ** 2 - 1)) + own[store] + x + random.normal(size=rows)
    name = "store_id" if numbered else "store"
    labels = 1000 + random.permutation(count)[store] if numbered else np.char.add("S", store.astype(str))
    return Study(pd.DataFrame({name: labels, "x": x, "t": t, "y": y}), 1, (name, "x"), cluster=name)


def subjects(random, count=80, repeats=5, text=False):
    """Each subject keeps one treatment."""
    subject = np.repeat(np.arange(count), repeats)
    x, own = random.normal(size=(2, count))
    t = flips(random, expit(0.7 * x))[subject]
    y = t + x[subject] + own[subject] + random.normal(size=len(subject))
    labels = np.char.add("P", subject.astype(str)) if text else subject
    return Study(pd.DataFrame({"subject_id": labels, "x": x[subject], "t": t, "y": y}), 1, ("x",), cluster="subject_id")


def panel(random, count=48, periods=7):
    """An amount that differs mostly between states, with shocks by year and errors that persist."""
    own, shock = random.normal(size=(count, 1)), random.normal(size=periods)
    t = own + 0.2 * shock + 0.15 * random.normal(size=(count, periods)).cumsum(axis=1)
    y = -0.6 * t + 2 * own + 0.5 * shock + 0.15 * random.normal(size=(count, periods)).cumsum(axis=1)
    state, year = np.indices(t.shape).reshape(2, -1)
    frame = pd.DataFrame(
        {"state": np.char.add("S", state.astype(str)), "year": 1982 + year, "t": t.ravel(), "y": y.ravel()}
    )
    return Study(frame, -0.6, ("state", "year"), cluster="state")


def survey(random, population=8000):
    """Rows are sampled by a trait that changes the effect and is not in the table, and by the treatment."""
    x, trait, noise = random.normal(size=(3, population))
    t = flips(random, expit(x))
    chance = 0.3 * expit(trait - 0.5 + t * (0.5 - 0.5 * np.tanh(x))) + 0.02
    frame = pd.DataFrame({"x": x, "t": t, "y": t * (1 + trait) + x + noise, "finalwgt": 1000 / chance})
    return Study(frame[flips(random, chance) == 1], 1, ("x",), roles=engine.Roles(weight="finalwgt"))


def plain(random, rows=300, effect=1.0):
    x, noise = random.normal(size=(2, rows))
    t = flips(random, expit(x))
    return Study(pd.DataFrame({"x": x, "t": t, "y": effect * t + x + noise}), effect, ("x",))


def copies(random):
    return Study(pd.concat([plain(random).frame] * 5), 1, ("x",))


def wild_cell(random):
    study = plain(random, effect=0.33)
    study.frame.loc[17, "x"] = 54321
    return study


def censored(random):
    study = plain(random, 1000, 2)
    y = study.frame.y + 9.4
    return Study(study.frame.assign(y=y.round(3).astype(str).mask(y < 7.8, "<7.8")), 2, ("x",))


def rare_events(random):
    t = 1 * (np.arange(1000) < 30)
    return Study(pd.DataFrame({"t": t, "y": flips(random, np.where(t, 0.04, 0.03))}), 0.01)


def rare_confounded(random, rows=600):
    x = random.normal(size=rows)
    t = flips(random, expit(x - 1.5))
    return Study(pd.DataFrame({"x": x, "t": t, "y": flips(random, expit(0.5 * x - 4))}), 0, ("x",))


def tiny_trial(random):
    t = np.arange(12) % 2
    y = flips(random, np.where(t, 0.9, 0.15))
    return Study(pd.DataFrame({"t": t, "y": y if y.std() else t}), 0.75)


def judges(random, strictness=0.15, count=50, rows=2000):
    judge, (hidden, noise) = random.integers(count, size=rows), random.normal(size=(2, rows))
    t = 1 * (strictness * random.normal(size=count)[judge] + hidden > 0)
    frame = pd.DataFrame({"judge": np.char.add("J", judge.astype(str)), "t": t, "y": hidden + 0.5 * noise})
    return Study(frame, 0, instrument="judge")


KINDS = {
    "100 stores confound": stores,
    "the same, by a numeric id": lambda random: stores(random, numbered=True),
    "the same, with effects that vary": lambda random: stores(random, varying=0.5),
    "1,000 stores of 3 rows": lambda random: stores(random, 1000, 3000),
    "80 subjects of 5 rows": subjects,
    "1,000 subjects with text ids": lambda random: subjects(random, 1000, 2, text=True),
    "panel of 48 states and 7 years": panel,
    "survey weights": survey,
    "every row five times": copies,
    "one wild cell": wild_cell,
    "9% of outcomes censored": censored,
    "rare events in an arm of 30": rare_events,
    "rare events, confounded": rare_confounded,
    "trial of 12": tiny_trial,
    "50 judges, weak": judges,
    "50 judges, strong": lambda random: judges(random, 0.6),
}
