"""The episodes in real clips, read as `mien analyze` reads them."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from analysis.evaluation import reference
from analysis.expression.models import load_model
from analysis.face.locators import get_locator
from analysis.timeline.interpreter import Interpreter
from analysis.timeline.log import Record
from analysis.timeline.neutrals import chosen_neutral, describe_neutral, found_neutral
from analysis.timeline.observing import Footage
from analysis.timeline.signal import Basis
from analysis.timeline.signals import SIGNALS
from analysis.voice.models import load_voice_model

_RESTING_SPANS_S = {
    reference.MOVING_HEAD_CLIP: reference.STILL_SPAN_S,
    "videos/single_face.mp4": (0.0, 0.2),
    "videos/WolfgangLanger_Pexels.mp4": None,
    "crema-d/1001_DFA_NEU_XX.flv": None,
    "crema-d/1001_DFA_HAP_XX.flv": None,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    data_dir, model = parser.parse_args().data_dir, load_model()
    for name, span_s in _RESTING_SPANS_S.items():
        with Footage(partial((data_dir / name).open, "rb")) as footage:
            log = list(chain.from_iterable(footage.observe(get_locator())))
        for neutral in filter(None, [found_neutral(log, model), span_s and chosen_neutral(log, *span_s, model)]):
            print(f"{name}: {describe_neutral(neutral)}")
            _report(log, Basis(model, neutral, voice_model=load_voice_model()))


def _report(log: Sequence[Record], basis: Basis) -> None:
    [passage] = Interpreter(basis, SIGNALS).read_all(log, rows_per_passage=len(log) + 1)
    answers = list(filter(None, passage.readings.texts["expression"]))
    print(f"  neutral among the answer in {sum('neutral' in each for each in answers) / len(answers):.0%} of frames")
    print("  commonest answers:", dict(Counter(answers).most_common(5)))
    for event in passage.events:
        if event.kind == "expression":
            print(f"  {event.onset_s:5.2f} to {event.offset_s:5.2f} s: {event.label}")


if __name__ == "__main__":
    main()
