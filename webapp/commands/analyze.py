"""Analyse videos and pictures, and write frames.csv, events.csv and codebook.json."""

import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from analysis.errors import MienError
from analysis.expression.models import CLASSIFIERS, DEFAULT_CLASSIFIER, load_model
from analysis.face.locators import LOCATORS, get_locator
from analysis.face.weights import ensure_weights
from analysis.media.inputs import Input, find_inputs
from analysis.timeline.export.source import Source
from analysis.timeline.export.tidy import FILES
from analysis.timeline.files import FileAnalyser, NeutralWish
from analysis.timeline.neutrals import check_span, describe_neutral, pictured_neutral
from analysis.timeline.observing import observe_still

_SPAN = re.compile(r"(\d*\.?\d+)s?\s*-\s*(\d*\.?\d+)s?")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a video, a picture or a folder of them")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument(
        "--neutral",
        metavar="IMAGE|START-END",
        help="a picture of the face at rest, or a span of each video in seconds, such as 0-1.5 (default: find one)",
    )
    parser.add_argument("--classifier", choices=CLASSIFIERS, default=DEFAULT_CLASSIFIER)
    parser.add_argument("--locator", choices=LOCATORS, default="mesh")


def run(args: Namespace) -> None:
    inputs, others = find_inputs(args.inputs)
    if others:
        examples = ", ".join(file.name for file in others[:3])
        console.print(f"Passed over {len(others)} file(s) that are neither videos nor pictures, such as {examples}.")
    ensure_weights()
    args.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=args.out, prefix=".mien-") as scratch:
        analyser = FileAnalyser(get_locator(args.locator), load_model(args.classifier), Path(scratch))
        sources = _analyse_all(analyser, inputs, _neutral_wish(args.neutral, analyser))
        _report_shared_neutrals(sources)
        if sources:
            _write(sources, Path(scratch), args.out)
    if len(sources) < len(inputs):
        raise MienError(f"{len(inputs) - len(sources)} of {len(inputs)} file(s) were not analysed; see above.")


def _neutral_wish(text: str | None, analyser: FileAnalyser) -> NeutralWish:
    if text is None:
        return None
    if span := _SPAN.fullmatch(text.strip()):
        check_span(float(span[1]), float(span[2]))
        return float(span[1]), float(span[2])
    if not Path(text).is_file():
        raise MienError(f"--neutral takes a picture or a span in seconds such as 0-1.5, and {text} is neither.")
    try:
        return pictured_neutral(observe_still(Path(text), analyser.locator), analyser.model)
    except MienError as error:
        raise MienError(f"{text}: {error}") from error


def _analyse_all(analyser: FileAnalyser, inputs: Sequence[Input], wish: NeutralWish) -> list[Source]:
    """Return the sources that could be analysed. A bad file does not stop the rest, and Ctrl-C keeps what is done."""
    sources = []
    with Progress(console=console) as progress:
        bar = progress.add_task("", total=len(inputs))

        def show(done: int, share: float) -> None:
            progress.update(bar, completed=done + share)

        for done, file in enumerate(inputs):
            progress.update(bar, completed=done, description=escape(file.name))
            try:
                source = analyser.analyse(file, wish, partial(show, done))
            except MienError as error:
                console.print(f"{file.name}: {error}", style="red")
            except KeyboardInterrupt:
                console.print(f"Stopped at {file.name}.", style="red")
                break
            else:
                _report(source)
                sources.append(source)
        else:
            progress.update(bar, completed=len(inputs), description="Done")
    return sources


def _report(source: Source) -> None:
    if source.provenance.damage:
        console.print(f"{source.name}: {source.provenance.damage} What could be read is kept.", style="yellow")
    if not any("ok" in block.texts["status"] for block in source.readings()):
        console.print(f"{source.name}: no face was seen clearly; the status column says why.", style="yellow")
        return
    for neutral in source.provenance.neutrals:
        if neutral.span_s:
            console.print(f"{source.name}: {describe_neutral(neutral)}", style="yellow" if neutral.doubt else None)


def _report_shared_neutrals(sources: Sequence[Source]) -> None:
    neutrals = (neutral for source in sources for neutral in source.provenance.neutrals if not neutral.span_s)
    for description, count in Counter(map(describe_neutral, neutrals)).items():
        console.print(f"{count} file(s): {description}")


def _write(sources: Sequence[Source], scratch_dir: Path, out_dir: Path) -> None:
    """Replace earlier results only once all the new ones are whole."""
    for name, write in FILES.items():
        with (scratch_dir / name).open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(write(sources))
    for name in FILES:
        (scratch_dir / name).replace(out_dir / name)
    console.print(f"Wrote {', '.join(FILES)} to {out_dir}")
