"""The mediation report, and the means that it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...basics import Value
from ...estimation.effect import Effect
from ...estimation.estimate import Estimate, Linearised
from ...graph.mediation_conditions import MediationDesign


@dataclass(frozen=True)
class IndirectSensitivity:
    """The pure indirect effect, if a hidden cause gave the noises of mediator and outcome each correlation."""

    correlations: tuple[float, ...]
    indirect: tuple[Estimate, ...]
    #: The correlation that would bring the estimate to zero.
    tipping_point: float


@dataclass(frozen=True)
class Mediation:
    """Effects are differences in `scale`. A part that is not identified is None.

    Y(t, m) is the outcome with treatment and mediators set, and M(t) the mediators with the treatment set.
    1 stands for the treated value and 0 for the control.
    """

    design: MediationDesign
    treated: Value
    control: Value
    #: The mediators' levels in the controlled direct effect, and those that the controlled indirect one moves them to.
    held: Mapping[str, Value]
    moved: Mapping[str, Value]
    scale: str
    is_probability: bool
    rows_used: int
    assumptions: tuple[str, ...]
    cautions: tuple[str, ...]
    notes: tuple[str, ...]
    method: str

    #: Y(1) − Y(0), exactly as `effect` gives it.
    total: Effect | None = None
    #: Y(1, M(0)) − Y(0, M(0)), and Y(0, M(1)) − Y(0, M(0)): the pure effects.
    natural_direct: Estimate | None = None
    natural_indirect: Estimate | None = None
    #: Y(1, M(1)) − Y(0, M(1)), and Y(1, M(1)) − Y(1, M(0)). Each adds to the other pure effect to give the total.
    total_direct: Estimate | None = None
    total_indirect: Estimate | None = None
    #: Y(1, held) − Y(0, held), and the total less that.
    controlled_direct: Estimate | None = None
    eliminated: Estimate | None = None
    #: With `controlled_direct` and `natural_indirect`, the four parts of the total.
    reference_interaction: Estimate | None = None
    mediated_interaction: Estimate | None = None
    #: 1 − natural_direct / total, and natural_indirect / total. None while the total may be zero.
    necessary_fraction: Estimate | None = None
    sufficient_fraction: Estimate | None = None
    #: Y(t, moved) − Y(t, held), for t = 0 and t = 1. Neither is a share of the total.
    controlled_indirect: Estimate | None = None
    controlled_indirect_treated: Estimate | None = None
    #: In place of the natural effects: the mediators are drawn from those of similar units.
    interventional_direct: Estimate | None = None
    interventional_indirect: Estimate | None = None
    interventional_total_direct: Estimate | None = None
    interventional_total_indirect: Estimate | None = None
    sensitivity: IndirectSensitivity | None = None


#: By mediator, in the data's own values: where it is held, and where it is moved to.
MediatorLevels = tuple[dict[str, Value], dict[str, Value]]


@dataclass(eq=False)
class Means:
    """Mean outcomes, with 0 for control and held, and 1 for treated and moved. Those that cannot be had are empty."""

    rows_used: int
    method: str = ""
    #: [t][s]: the treatment is t, and the mediators are as under s.
    crossed: list[list[Linearised]] = field(default_factory=list)
    #: [t][m]: both are set.
    controlled: list[list[Linearised]] = field(default_factory=list)
    #: What a hidden cause adds to an indirect effect, per unit of ρ / √(1 − ρ²).
    bias_slope: Linearised | None = None
    cautions: list[str] = field(default_factory=list)
    notes: tuple[str, ...] = ()
