"""Estimates of action units, and what follows from them."""

from collections.abc import Callable

from analysis.action_units.estimate import PRESENT, Estimate, estimate
from analysis.action_units.solver import load_solvers
from analysis.action_units.units import ESTIMATED, Unit
from analysis.expression.labels import EXPRESSIONS
from analysis.eyes.lids import LONG_CLOSURE_S
from analysis.face.shape import shape_of
from analysis.face.texture import has_more_wrinkles
from analysis.timeline.layout import Cell, Column, Lane
from analysis.timeline.signal import Basis, Family, Moment, Reader, Signal


class _Reader(Reader[Estimate]):
    _open_at_s: float | None

    def __init__(self, basis: Basis) -> None:
        super().__init__(basis)
        self._solvers = load_solvers()
        self.interrupt()

    def read(self, moment: Moment) -> Estimate | None:
        face, neutral = moment.clear_mesh, self.basis.neutral
        if face is None or neutral is None:
            return None
        wrinkled = has_more_wrinkles(face.texture.nasal_root_edges, neutral.appearance.nasal_root_edges)
        rest = None if neutral.doubt else neutral.shape
        found = estimate(self._solvers, shape_of(face.landmarks), rest, has_nose_wrinkles=wrinkled)
        if not found.intensities[43]:
            self._open_at_s = moment.time_s
        elif self._open_at_s is not None and moment.time_s - self._open_at_s <= LONG_CLOSURE_S:
            return found.as_blink()
        else:
            self._open_at_s = None
        return found

    def interrupt(self) -> None:
        self._open_at_s = None

    @property
    def remembers_from_s(self) -> float | None:
        return self._open_at_s


class _IntensityReader(Reader[Estimate]):
    def read(self, moment: Moment) -> Estimate | None:
        return moment.meaning_for(SIGNAL)


def _columns(unit: Unit) -> dict[Column, Callable[[Estimate], Cell]]:
    number, name = unit.number, unit.name
    columns: dict[Column, Callable[[Estimate], Cell]] = {
        Column(name, f"Estimated intensity of action unit {number}, {unit.words}, from 0 to 5.", 2): (
            lambda found: found.intensities[number]
        ),
        Column(f"{name}_present", f"1 if {name} is 1 or more.", 0): lambda found: found.intensities[number] >= PRESENT,
    }
    if unit.has_sides:
        columns[Column(f"{name}_left", f"{name} on the subject's own left.", 2)] = lambda found: found.sides[number][0]
        columns[Column(f"{name}_right", f"{name} on their right.", 2)] = lambda found: found.sides[number][1]
    return columns


def _intensity(expression: str) -> Callable[[Estimate], Cell]:
    return lambda found: found.intensity_of(expression)


SIGNAL = Signal[Estimate](
    name="action_units",
    start=_Reader,
    families=frozenset({Family.ACTION_UNITS}),
    method="Action units were estimated by fitting the shapes of ICT-FaceKit (Li et al. 2020) to the landmarks' change "
    "from the neutral; the estimates have not been validated against certified coders.",
    columns={
        Column("action_units", "The units that are present, such as 1+2+L12; 0 for none."): (
            lambda found: str(found.code)
        ),
        **{column: get for unit in ESTIMATED for column, get in _columns(unit).items()},
    },
    lanes=tuple(Lane(f"AU{unit.number} estimate: {unit.words}", (unit.name,), (0, 5)) for unit in ESTIMATED),
)
INTENSITY = Signal[Estimate](
    name="intensity",
    start=_IntensityReader,
    needs=(SIGNAL,),
    families=frozenset({Family.ACTION_UNITS, Family.EXPRESSION}),
    columns={
        **{
            Column(f"intensity_{name}", f"Mean intensity of the units of {name}, 0 to 5. It is no probability.", 2): (
                _intensity(name)
            )
            for name in EXPRESSIONS[1:]
        },
        Column("valence", "Appearance only: au12 less the strongest of au04, 09, 10, 15 and 20, over 5.", 2): (
            lambda found: found.valence
        ),
    },
    lanes=(
        Lane("Intensity", tuple(f"intensity_{name}" for name in EXPRESSIONS[1:]), (0, 5)),
        Lane("Valence", ("valence",), (-1, 1)),
    ),
)
