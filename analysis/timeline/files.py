"""From a video, a picture or a sound on disk to a timeline that can be exported, with no database."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from analysis import VERSION
from analysis.expression.models import Model
from analysis.expression.neutral import Neutral
from analysis.face.locators import Locator
from analysis.media.inputs import Input
from analysis.timeline.annotations import with_annotations
from analysis.timeline.export.source import Provenance, Source
from analysis.timeline.interpreter import Interpreter
from analysis.timeline.layout import Event, Layout
from analysis.timeline.log import Frame, Record
from analysis.timeline.log_format import decode_log, encode_log
from analysis.timeline.neutrals import chosen_neutral, found_neutral
from analysis.timeline.observing import Footage, observe_still
from analysis.timeline.readings import Readings
from analysis.timeline.signal import Basis
from analysis.timeline.signals import WITH_SOUND, WITHOUT_SOUND, signals_of
from analysis.timeline.spool import Spool
from analysis.voice.models import load_voice_model
from analysis.voice.statistics import OwnVoice

NeutralWish = Neutral | OwnVoice | tuple[float, float] | None
"""A neutral, or a span of each video to take it from. With None, or only the speaker's voice, one is found."""


@dataclass(frozen=True, slots=True)
class AnalysedFile:
    """A result that can pass between processes, since its bulk is on disk."""

    name: str
    layout: Layout
    provenance: Provenance
    log: Spool
    readings: Spool
    events: Sequence[Event]

    def as_source(self, markers: Sequence[Event] = ()) -> Source:
        return Source(
            name=self.name,
            layout=with_annotations(self.layout) if markers else self.layout,
            provenance=self.provenance,
            readings=lambda: (Readings.decode(self.layout.columns, chunk) for chunk in self.readings),
            events=lambda: sorted([*self.events, *markers], key=lambda event: event.onset_s),
            log=lambda: _records(self.log),
        )


@dataclass(frozen=True, slots=True)
class FileAnalyser:
    locator: Locator
    model: Model
    scratch_dir: Path  # holds the sources' logs and readings until they are exported

    def analyse(self, file: Input, wish: NeutralWish, on_progress: Callable[[float], None]) -> AnalysedFile:
        folder = Path(mkdtemp(dir=self.scratch_dir))
        log = Spool(folder / "log")
        if file.is_still:
            log.write([encode_log([Frame(0.0, 0, observe_still(file.path, self.locator))])])
            neutral = wish if isinstance(wish, Neutral) else self.model.population_neutral
            return self._read(file, log, Basis(self.model, neutral), None, folder)

        with Footage(lambda: file.path.open("rb")) as footage:

            def chunks() -> Iterator[bytes]:
                for records in footage.observe(self.locator):
                    on_progress(footage.progress)
                    yield encode_log(records)

            log.write(chunks())
        own_voice, voice_model = wish if isinstance(wish, OwnVoice) else None, load_voice_model()
        basis = Basis(self.model, self._neutral(log, wish), None, voice_model if footage.has_sound else None, own_voice)
        return self._read(file, log, basis, footage.damage, folder)

    def _neutral(self, log: Spool, wish: NeutralWish) -> Neutral | None:
        if isinstance(wish, tuple):
            return chosen_neutral(_records(log), *wish, self.model)
        return wish if isinstance(wish, Neutral) else found_neutral(_records(log), self.model)

    def _read(self, file: Input, log: Spool, basis: Basis, damage: str | None, folder: Path) -> AnalysedFile:
        interpreter = Interpreter(basis, signals_of(WITH_SOUND if basis.voice_model else WITHOUT_SOUND))
        layout = interpreter.layout
        events: list[Event] = []

        def chunks() -> Iterator[bytes]:
            for passage in interpreter.read_all(_records(log)):
                events.extend(passage.events)
                if len(passage.readings):
                    yield passage.readings.encode()

        readings = Spool(folder / "readings")
        readings.write(chunks())
        model, voice = self.model, basis.voice_model
        neutrals = [basis.neutral] if basis.neutral else []
        provenance = Provenance(
            *(VERSION, self.locator.name, model.classifier, model.digest, model.fitted_on, neutrals, damage),
            *((voice.digest, voice.fitted_on, basis.own_voice is not None) if voice else ()),
        )
        return AnalysedFile(file.name, layout, provenance, log, readings, events)


def _records(log: Spool) -> Iterator[Record]:
    return (record for chunk in log for record in decode_log(chunk))
