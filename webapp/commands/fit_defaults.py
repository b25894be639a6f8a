"""Fit the models that Mien ships, from the reference data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.evaluation.reference import fit_defaults
from analysis.expression.models import SHIPPED_DIR, model_text
from analysis.face.weights import ensure_weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR", help="the reference data (see docs/accuracy.md)")
    parser.add_argument("--out", type=Path, default=SHIPPED_DIR, metavar="DIR", help="default: over the shipped models")


def run(args: Namespace) -> None:
    ensure_weights()
    for model in fit_defaults(args.data_dir):
        args.out.mkdir(parents=True, exist_ok=True)
        path = args.out / f"{model.classifier}.json"
        path.write_text(model_text(model), encoding="utf-8")
        print(f"{path}  {model.digest}")
