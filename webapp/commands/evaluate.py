"""Score a classifier on labelled pictures or a table of measures, on people whom its fit never saw."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from analysis.errors import MienError
from analysis.evaluation.folder import read_folder
from analysis.evaluation.scores import Scores, by_truth
from analysis.evaluation.table import read_table
from analysis.evaluation.trials import Trial, evaluate
from analysis.expression.models import CLASSIFIERS, DEFAULT_CLASSIFIER, load_model
from analysis.face.locators import LOCATORS, get_locator
from analysis.face.weights import ensure_weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dataset", type=Path, metavar="DATASET", help="a folder laid out as label/person.jpg, or a CSV of measures"
    )
    parser.add_argument("--classifier", choices=CLASSIFIERS, default=DEFAULT_CLASSIFIER)
    parser.add_argument("--locator", choices=list(LOCATORS), default=get_locator().name)
    parser.add_argument(
        "--refit", action="store_true", help="refit on this dataset in folds by person, even if it is new to the model"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    path = args.dataset
    if not path.exists():
        raise MienError(f"There is no file or folder {path}.")
    if path.is_dir():
        ensure_weights()
    dataset = read_folder(path, get_locator(args.locator)) if path.is_dir() else read_table(path)
    for name, reason in dataset.skipped.items():
        print(f"Skipped {name}: {reason}", file=sys.stderr)
    model = load_model(args.classifier)
    trial = evaluate(model, dataset.samples, refit=args.refit)

    overall = Scores.of(trial.outcomes)
    by_expression = {label: Scores.of(outcomes) for label, outcomes in by_truth(trial.outcomes).items()}
    people = len({outcome.person for outcome in trial.outcomes})
    unscored = len(dataset.samples) - overall.samples
    method = _describe(trial, len({sample.label for sample in dataset.samples}), asked=args.refit)
    if args.json:
        report = {
            "classifier": model.classifier,
            "scored": "refitted" if trial.folds else "shipped",
            "method": method,
            "folds": trial.folds,
            "model_digest": None if trial.folds else model.digest,
            "people": people,
            **asdict(overall),
            "by_expression": {label: asdict(scores) for label, scores in by_expression.items()},
            "used_only_as_neutral": unscored,
            "skipped": dataset.skipped,
        }
        print(json.dumps(report, indent=2))
        return
    print(f"Classifier {model.classifier}, {people} people. {method}")
    if unscored:
        print(f"Not scored, being a person's only neutral: {unscored}.")
    print(f"\n{'':10}{'samples':>8}{'top-1':>8}{'coverage':>10}{'set size':>10}{'unknown':>9}")
    for label, scores in (by_expression | {"balanced": overall}).items():
        print(
            f"{label:10}{scores.samples:8}{scores.balanced_accuracy:8.1%}{scores.coverage:10.1%}"
            f"{scores.mean_set_size:10.2f}{scores.unknown:9.1%}"
        )


def _describe(trial: Trial, label_count: int, *, asked: bool) -> str:
    if not trial.folds:
        return "Scored the shipped model, whose fit saw none of these samples."
    reason = "As asked," if asked else "The shipped model was fitted on some of these samples, so"
    return (
        f"{reason} the classifier was refitted on this dataset alone, which has {label_count} labels, "
        f"in {trial.folds} folds by person."
    )
