"""Score a classifier on labelled pictures, clips, sounds or a table of measures, on people whom its fit never saw."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path

from analysis.errors import MienError
from analysis.evaluation.classifiers import CLASSIFIERS, VOICE, AnyModel, shipped_model
from analysis.evaluation.dataset import AnySample, Dataset, shows_expression
from analysis.evaluation.folder import hear_folder, is_of_sounds, read_folder
from analysis.evaluation.report import ANSWERS, Report, assess, cross_validate
from analysis.evaluation.scores import Scores
from analysis.evaluation.table import read_table
from analysis.evaluation.unit_scores import UnitReport, score_units
from analysis.expression.models import DEFAULT_CLASSIFIER
from analysis.expression.plain import Data
from analysis.face.locators import LOCATORS, get_locator
from analysis.face.weights import ensure_weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dataset",
        type=Path,
        metavar="DATASET",
        help="a folder laid out as label/person.jpg or .wav, or a CSV of measures",
    )
    parser.add_argument(
        "--classifier", choices=CLASSIFIERS, help=f"by default {DEFAULT_CLASSIFIER}, or {VOICE} for a folder of sounds"
    )
    parser.add_argument("--locator", choices=list(LOCATORS), default=get_locator().name)
    parser.add_argument(
        "--refit", action="store_true", help="refit on this dataset in folds by person, even if it is new to the model"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    path = args.dataset
    if not path.exists():
        raise MienError(f"There is no file or folder {path}.")
    classifier = args.classifier or (VOICE if path.is_dir() and is_of_sounds(path) else DEFAULT_CLASSIFIER)
    dataset = _read(path, classifier, args.locator)
    for name, reason in dataset.skipped.items():
        print(f"Skipped {name}: {reason}", file=sys.stderr)
    model, samples = shipped_model(classifier), dataset.samples
    units, report = score_units(dataset.looks), None
    if units is None or shows_expression(samples):
        report = assess(model, samples, refit=args.refit) if model else cross_validate(classifier, samples)
        if report.warning:
            print(report.warning, file=sys.stderr)
    labelled = {sample.fingerprint for sample in samples}
    if unlabelled := sum(look.fingerprint not in labelled for look in dataset.looks):
        print(f"Scored for action units only, having no label that is an expression: {unlabelled}.", file=sys.stderr)
    if args.json:
        others = {"action_units": units and units.to_data(), "skipped": dataset.skipped}
        print(json.dumps({"classifier": classifier, **_summary(model, report), **others}, indent=2))
        return
    if report:
        _print_method(classifier, report)
        _print_report(report)
    if units:
        _print_units(units)


def _summary(model: AnyModel | None, report: Report | None) -> Data:
    """The keys are the same, though null, when no expression was scored."""
    names = [each.name for kind in (Scores, Report) for each in fields(kind) if each.name != "overall"]
    values = {**asdict(report.overall), **report.to_data()} if report else {}
    return {
        "scored": report and ("refitted" if report.folds else "shipped"),
        "model_digest": model.digest if model and report and not report.folds else None,
        **{name: values.get(name) for name in names},
    }


def _read(path: Path, classifier: str, locator: str) -> Dataset[AnySample]:
    if not path.is_dir():
        return read_table(path)
    if classifier == VOICE:
        return hear_folder(path)
    ensure_weights()
    return read_folder(path, get_locator(locator))


def _print_method(classifier: str, report: Report) -> None:
    print(f"Classifier {classifier}, {report.people} people. {report.method}")
    if classifier == VOICE:
        print("A voice is heard against the speaker's other neutral recordings, where there are any.")
    if report.used_only_as_neutral:
        print(f"Not scored, being a person's only neutral: {report.used_only_as_neutral}.")
    if report.copies:
        print(f"Left out, being copies of other samples: {report.copies}.")


def _print_report(report: Report) -> None:
    _print_scores("", {**report.by_expression, "balanced": report.overall})
    if report.active_passive_accuracy is not None:
        print(f"\nActive or passive: {report.active_passive_accuracy:.1%} right, as the mean of the two.")
    if report.intervals:
        top, coverage, size = report.intervals.values()
        print(
            f"\n95% intervals, by resampling people: top-1 {top[0]:.1%} to {top[1]:.1%},"
            f" coverage {coverage[0]:.1%} to {coverage[1]:.1%}, set size {size[0]:.2f} to {size[1]:.2f}."
        )
    if report.by_group:
        _print_scores("group", report.by_group)

    print(f"\n{'answered':10}" + "".join(f"{answer:>9}" for answer in ANSWERS))
    for truth, counts in report.confusion.items():
        print(f"{truth:10}" + "".join(f"{count:9}" for count in counts.values()))

    print(f"\nCalibration: expected error {report.calibration.error:.1%}\n{'stated':>8}{'right':>8}{'samples':>9}")
    for tenth in report.calibration.bins:
        print(f"{tenth.probability:8.0%}{tenth.share_right:8.0%}{tenth.count:9}")

    if report.mistakes:
        print("\nWorst mistakes")
    for mistake in report.mistakes:
        sureness = f" ({mistake.likeliest} {mistake.probability:.0%})" if mistake.likeliest else ""
        print(f"  {mistake.key}: {mistake.truth} read as {mistake.answer}{sureness}")


def _print_units(report: UnitReport) -> None:
    print(f"\nAction units. {report.method}")
    print(f"{'':27}" + "".join(f"{name:>10}" for name in ("F1", "precision", "recall", "coded", "estimated", "both")))
    for each in report.units:
        shares = ["-" if share is None else f"{share:.2f}" for share in (each.f1, each.precision, each.recall)]
        cells = (*shares, each.coded, each.estimated, each.both)
        print(f"{each.unit:2} {each.words:24}" + "".join(f"{cell:>10}" for cell in cells))
    if report.mean_f1 is not None:
        print(f"Mean F1 of the units that are coded: {report.mean_f1:.2f}.")
    if report.not_estimated:
        print(f"Coded, but not estimated by Mien in a sample: {', '.join(map(str, report.not_estimated))}.")


def _print_scores(heading: str, rows: Mapping[str, Scores]) -> None:
    width = max(10, *map(len, rows))
    print(f"\n{heading:{width}}{'samples':>8}{'top-1':>8}{'coverage':>10}{'set size':>10}{'unknown':>9}")
    for name, scores in rows.items():
        print(
            f"{name:{width}}{scores.samples:8}{scores.balanced_accuracy:8.1%}{scores.coverage:10.1%}"
            f"{scores.mean_set_size:10.2f}{scores.unknown:9.1%}"
        )
