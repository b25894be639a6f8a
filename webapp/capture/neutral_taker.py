"""Takes the neutral from someone who has been asked to relax their face."""

from analysis.expression.models import Model
from analysis.expression.neutral import Neutral, Origin, neutral_from
from analysis.face.observation import Face
from analysis.face.status import Status, status_of
from analysis.timeline.log import Frame

SETTLE_S = 0.5  # to read the request
HOLD_S = 2.0
LONGEST_LAPSE_S = 0.5
ATTEMPTS = 3  # some faces never pass for resting, so the last attempt is kept along with its doubt
_MOST_FACES = 600


class NeutralTaker:
    def __init__(self, model: Model) -> None:
        self.progress = 0.0
        self.problem: str | None = None  # why the attempt before was not kept
        self._model = model
        self._failures = 0
        self._start_s: float | None = None
        self._seen_s = 0.0
        self._faces: list[tuple[float, Face]] = []

    def offer(self, frame: Frame) -> Neutral | None:
        """Take the next frame, and return the neutral if this frame completes it."""
        if frame.time_s - self._seen_s > LONGEST_LAPSE_S:
            self._start_again()
        observation = frame.observation
        if observation is None or observation.face is None or status_of(observation) is not Status.OK:
            return None
        self._seen_s = frame.time_s
        if self._start_s is None:
            self._start_s = frame.time_s + SETTLE_S
        if frame.time_s >= self._start_s and len(self._faces) < _MOST_FACES:
            self._faces.append((frame.time_s, observation.face))
        self.progress = max(frame.time_s - self._start_s, 0.0) / HOLD_S
        return self._judge() if self.progress >= 1 else None

    def _judge(self) -> Neutral | None:
        span_s = (self._faces[0][0], self._faces[-1][0])
        neutral = neutral_from([face for _, face in self._faces], Origin.POSED, span_s, self._model)
        self._failures += 1
        if neutral.doubt is None or self._failures == ATTEMPTS:
            return neutral
        self.problem = neutral.doubt
        self._start_again()
        return None

    def _start_again(self) -> None:
        self._start_s, self._faces, self.progress = None, [], 0.0
