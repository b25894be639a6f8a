"""A fitted voice classifier: fitting one, and storing it as plain data."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import BinaryIO, ClassVar, Self

from analysis.errors import MienError
from analysis.expression.models import LONGEST_FITTED_ON
from analysis.expression.plain import Data
from analysis.media.sound import Sound
from analysis.voice.cues import CUES, cues_of
from analysis.voice.features import HOP_S, STEPS, rows_of
from analysis.voice.judge import Example, Judge, can_fit
from analysis.voice.judge import VoiceVerdict as VoiceVerdict
from analysis.voice.speech import Moment, SpeechDetector
from analysis.voice.statistics import OwnVoice, Statistics, measure
from analysis.voice.utterances import UtteranceFinder

SHIPPED_PATH = Path(__file__).with_name("fitted.json")
NEEDS = (
    "At least two people, each with an active recording (anger, smile, surprise or fear) and a passive one (neutral "
    "or sadness)."
)
LONGEST_RECORDING_S = 600
EMODB_CREDIT = "the Berlin Database of Emotional Speech (Burkhardt et al. 2005, CC BY 4.0)"

_EMODB_LABELS = {"W": "anger", "F": "smile", "T": "sadness", "N": "neutral", "A": "fear", "E": "disgust"}
_SENTENCE = re.compile(f"[^\0\ud800-\udfff]{{0,{LONGEST_FITTED_ON}}}")  # what a database can hold


@dataclass(frozen=True, slots=True, eq=False)
class VoiceSample:
    person: str  # opaque, and never part of a model or a report
    label: str  # one of EXPRESSIONS
    statistics: Statistics
    fingerprint: str  # of the recording, by which a model knows what it was fitted on
    key: str = ""  # the caller's own handle
    group: str = ""


@dataclass(frozen=True, eq=False)
class VoiceModel:
    fitted_on: str  # a sentence for a methods section, with credit for the data
    fingerprints: frozenset[str]  # of the samples that the fit saw
    lone: Judge  # for a speaker whose own voice is not known
    personal: Judge | None  # None if too few speakers of the fit had calm recordings

    classifier: ClassVar[str] = "voice"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_data(), sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    def judge(self, statistics: Statistics, own: OwnVoice | None) -> VoiceVerdict:
        if own and self.personal:
            return self.personal.judge(cues_of(statistics, own))
        return self.lone.judge(cues_of(statistics, None))

    def to_data(self) -> Data:
        return {
            "classifier": self.classifier,
            "fitted_on": self.fitted_on,
            "cues": list(CUES),
            "lone": self.lone.to_data(),
            "personal": self.personal.to_data() if self.personal else None,
            "fingerprints": " ".join(sorted(self.fingerprints)),
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        try:
            if data["classifier"] != cls.classifier or list(data["cues"]) != list(CUES):
                raise ValueError("it was fitted on other cues")
            if not (isinstance(data["fitted_on"], str) and _SENTENCE.fullmatch(data["fitted_on"])):
                raise ValueError(f"fitted_on is not a text of up to {LONGEST_FITTED_ON} characters")
            if not re.fullmatch("[ -~]*", data["fingerprints"]):
                raise ValueError("its fingerprints are damaged")
            personal = None if data["personal"] is None else Judge.from_data(data["personal"])
            fingerprints = frozenset(data["fingerprints"].split())
            return cls(data["fitted_on"], fingerprints, Judge.from_data(data["lone"]), personal)
        except KeyError as error:
            raise MienError(f"This is not a voice model that Mien can use: it lacks {error}.") from error
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise MienError(f"This is not a voice model that Mien can use: {error}.") from error


def statistics_in(source: Path | BinaryIO) -> Statistics:
    """Return the statistics of all the speech in a dataset's recording."""
    detector, finder, speech, count = SpeechDetector(), UtteranceFinder(), list[Moment](), 0
    with Sound(source) as sound:
        for _, rows in rows_of(sound):
            for row in (rows * STEPS).tolist():
                speech += finder.add(detector.hear(count * HOP_S, *row))
                count += 1
            if count * HOP_S > LONGEST_RECORDING_S:
                raise MienError(
                    f"The recording is longer than {LONGEST_RECORDING_S // 60} minutes. Cut it into sentences."
                )
        if sound.damage:
            raise MienError(sound.damage)
    if (statistics := measure(speech + finder.close())) is None:
        raise MienError("No speech can be heard in this recording.")
    return statistics


def with_own_voice(samples: Sequence[VoiceSample]) -> Iterator[tuple[VoiceSample, OwnVoice]]:
    """Yield each sample whose person has another, neutral, sample, with that person's calm voice.

    A sample is never part of its own calm voice, nor is a copy of it: it would be right for free.
    """
    neutrals = defaultdict(list)
    for sample in samples:
        if sample.label == "neutral":
            neutrals[sample.person].append(sample)
    voices: dict[tuple[str, str], OwnVoice] = {}
    for sample in samples:
        own = neutrals[sample.person]
        if others := [each.statistics for each in own if each.fingerprint != sample.fingerprint]:
            key = sample.person, sample.fingerprint if len(others) < len(own) else ""
            if key not in voices:
                voices[key] = OwnVoice.of(others)
            yield sample, voices[key]


def fit_voice(samples: Sequence[VoiceSample], fitted_on: str) -> VoiceModel:
    lone = [Example(each.person, each.label, cues_of(each.statistics, None)) for each in samples]
    if not can_fit(lone):
        raise MienError(f"These recordings lack what a voice model needs. {NEEDS}")
    personal = [
        Example(each.person, each.label, cues_of(each.statistics, own)) for each, own in with_own_voice(samples)
    ]
    is_personal = can_fit(personal) and {each.label for each in personal} == {each.label for each in lone}
    fingerprints = frozenset(sample.fingerprint for sample in samples)
    model = VoiceModel(fitted_on, fingerprints, Judge.fit(lone), Judge.fit(personal) if is_personal else None)
    # Storing rounds the numbers, and a model must read the same before and after.
    return VoiceModel.from_data(model.to_data())


@cache
def load_voice_model() -> VoiceModel:
    """Return the model that Mien ships."""
    return VoiceModel.from_data(json.loads(SHIPPED_PATH.read_bytes()))


def emodb_samples(data_dir: Path) -> list[VoiceSample]:
    """Read the reference recordings, whose names give the speaker and the expression."""
    paths = [path for path in sorted((data_dir / "emodb").glob("*.wav")) if path.name[5:6] in _EMODB_LABELS]
    if not paths:
        raise MienError(f"There are no EmoDB recordings in {data_dir / 'emodb'}.")
    return [
        VoiceSample(path.name[:2], _EMODB_LABELS[path.name[5]], statistics_in(path), _fingerprint_of(path), path.name)
        for path in paths
    ]


def fit_default(data_dir: Path) -> VoiceModel:
    """Fit the model that Mien ships, and write it to SHIPPED_PATH."""
    samples = emodb_samples(data_dir)
    speakers = len({sample.person for sample in samples})
    model = fit_voice(samples, f"{len(samples)} acted German sentences by {speakers} speakers, from {EMODB_CREDIT}.")
    text = json.dumps(model.to_data(), indent=1)
    SHIPPED_PATH.write_text(re.sub(r"\[\n[-+.,\de\s]+\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")
    return model


def _fingerprint_of(path: Path) -> str:
    """The same as a dataset gives a file, so that an evaluation on these recordings knows that the fit saw them."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]
