"""Whether the person is speaking, by their lips and, where there is sound, their voice."""

from analysis.expression.measures import INDEX
from analysis.expression.speech import MEMORY_S, LipWatcher, Speech
from analysis.timeline.layout import Column, Lane
from analysis.timeline.signal import Basis, Moment, Reader, Signal
from analysis.timeline.signals import measures, voice

_GAP, _WIDTH = INDEX["lip_gap"], INDEX["mouth_width"]


class _Reader(Reader[Speech]):
    _last_s: float | None

    def __init__(self, basis: Basis) -> None:
        super().__init__(basis)
        self.interrupt()

    def read(self, moment: Moment) -> Speech | None:
        if (geometry := moment.meaning_for(measures.SIGNAL)) is None or moment.clear_mesh is None:
            return None
        heard, sizes, self._last_s = moment.meaning_for(voice.SIGNAL), geometry.measures, moment.time_s
        return self._lips.judge(
            moment.time_s, sizes[_GAP], sizes[_WIDTH], hears_voice=bool(heard and heard.is_speaking)
        )

    def interrupt(self) -> None:
        self._lips = LipWatcher()
        self._last_s = None

    @property
    def remembers_from_s(self) -> float | None:
        return None if self._last_s is None else self._last_s - MEMORY_S


SIGNAL = Signal[Speech](
    name="speech",
    start=_Reader,
    needs=(measures.SIGNAL, voice.SIGNAL),
    columns={
        Column(
            "speaking", "1 if the lips move as in speech, or move while a voice is heard.", 0, title="Speaking"
        ): lambda speech: speech is Speech.SURE
    },
    lanes=(Lane("Speaking", ("speaking",), (0, 1)),),
)
