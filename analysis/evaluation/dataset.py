"""A set of labelled samples, and the spellings of their labels."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from analysis.expression.labels import EXPRESSIONS
from analysis.expression.samples import Sample
from analysis.voice.models import VoiceSample

AnySample = Sample | VoiceSample
Kind_co = TypeVar("Kind_co", bound=AnySample, covariant=True)

_SPELLINGS = {name: name for name in EXPRESSIONS} | {
    "happy": "smile",
    "happiness": "smile",
    "joy": "smile",
    "smiling": "smile",
    "surprised": "surprise",
    "disgusted": "disgust",
    "angry": "anger",
    "sad": "sadness",
    "afraid": "fear",
    "fearful": "fear",
}


@dataclass(frozen=True, slots=True)
class Dataset(Generic[Kind_co]):
    samples: tuple[Kind_co, ...]
    skipped: Mapping[str, str]  # what could not be used, and why


def expression_named(text: str) -> str | None:
    return _SPELLINGS.get(text.strip().lower())


def fingerprint_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
