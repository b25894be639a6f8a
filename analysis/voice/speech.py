"""Which rows of features are speech.

A voice is periodic, stands out from the sound around it, and never holds still. Noise and clicks lack the first, hum
the second, and a tone the third. Levels count only against each other, so the microphone's gain does not matter.
"""

import math
from collections import deque
from dataclasses import dataclass
from itertools import islice

from analysis.voice.features import HOP_S

BACKGROUND_S = 3.0  # the quietest and the loudest row are sought this far back
ABOVE_QUIETEST_DB = 6.0
BELOW_LOUDEST_DB = 35.0
LEAST_PERIODICITY = 0.5
LARGEST_STEP_ST = 2.0  # from one row to the next, within one voiced sound

VOWEL_ROWS = 9
VOWEL_PERIODICITY = 0.75
EDGE_ROWS = 3  # while a window slides onto or off a steady sound, its features move as well
LEAST_GLIDE_ST = 0.15
LEAST_SWELL_DB = 1.5


@dataclass(frozen=True, slots=True)
class Moment:
    """One row, with what the rows before it make of it."""

    time_s: float
    pitch_hz: float
    periodicity: float
    energy_db: float
    spi_db: float
    stands_out: bool
    is_periodic: bool
    is_vowel: bool  # the rows up to this one can only be a voice

    @property
    def is_voiced(self) -> bool:
        return self.stands_out and self.is_periodic


class SpeechDetector:
    """Judges rows that follow each other without a hole. It remembers BACKGROUND_S."""

    def __init__(self) -> None:
        self._energies_db: deque[float] = deque(maxlen=round(BACKGROUND_S / HOP_S))
        self._pitches_st: deque[float] = deque(maxlen=VOWEL_ROWS)  # of the unbroken periodic run
        self._periodicities: deque[float] = deque(maxlen=VOWEL_ROWS)

    def hear(self, time_s: float, pitch_hz: float, periodicity: float, energy_db: float, spi_db: float) -> Moment:
        self._energies_db.append(energy_db)
        self._periodicities.append(periodicity)
        least_db = max(min(self._energies_db) + ABOVE_QUIETEST_DB, max(self._energies_db) - BELOW_LOUDEST_DB)
        stands_out, is_periodic = energy_db > least_db, periodicity >= LEAST_PERIODICITY and pitch_hz > 0
        if is_periodic:
            pitch_st = 12 * math.log2(pitch_hz)
            if self._pitches_st and abs(pitch_st - self._pitches_st[-1]) > LARGEST_STEP_ST:
                self._pitches_st.clear()
            self._pitches_st.append(pitch_st)
        else:
            self._pitches_st.clear()
        is_vowel = stands_out and len(self._pitches_st) == VOWEL_ROWS and self._is_clear_and_moving()
        return Moment(time_s, pitch_hz, periodicity, energy_db, spi_db, stands_out, is_periodic, is_vowel)

    def _is_clear_and_moving(self) -> bool:
        if sum(self._periodicities) < VOWEL_ROWS * VOWEL_PERIODICITY:
            return False
        pitches_st = list(self._pitches_st)[EDGE_ROWS:-EDGE_ROWS]
        energies_db = list(islice(reversed(self._energies_db), EDGE_ROWS, VOWEL_ROWS - EDGE_ROWS))
        return (
            max(pitches_st) - min(pitches_st) > LEAST_GLIDE_ST or max(energies_db) - min(energies_db) > LEAST_SWELL_DB
        )
