"""Face and voice together, as Hammal (2006, 5.6) proposes. Each has its own sensor, so they count as independent."""

from dataclasses import dataclass

from analysis import belief
from analysis.belief import EMPTY, Masses
from analysis.expression.labels import EXPRESSIONS, SINGLETONS

LEAST_SHARE = 0.25  # of the likeliest expression's probability, puts another in the answer
DISAGREEMENT = 0.5  # from this conflict on, neither source is believed over the other


@dataclass(frozen=True, slots=True)
class Fused:
    answer: int
    pignistic: tuple[float, ...]
    conflict: float


def fuse(first: tuple[Masses, int], second: tuple[Masses, int] | None = None) -> Fused:
    """Combine one or two sources, each given as its masses and its own answer."""
    masses = belief.combine(first[0], second[0]) if second else first[0]
    pignistic, conflict = belief.pignistic(masses, len(EXPRESSIONS)), belief.conflict(masses)
    if second is None:
        answer = first[1]
    elif conflict >= DISAGREEMENT or EMPTY in (first[1], second[1]):
        answer = first[1] | second[1]
    else:
        least = LEAST_SHARE * max(pignistic)
        answer = sum([bit for bit, chance in zip(SINGLETONS, pignistic, strict=True) if chance >= least])
    return Fused(answer, pignistic, conflict)
