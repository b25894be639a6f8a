"""Fit the models that Mien ships, from the reference data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.evaluation.reference import fit_defaults
from analysis.expression.models import SHIPPED_DIR, Model, model_text
from analysis.face.weights import ensure_weights
from analysis.voice.models import SHIPPED_PATH, VoiceModel, fit_default


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR", help="the reference data (see docs/accuracy.md)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: over the shipped models")


def run(args: Namespace) -> None:
    ensure_weights()
    for model in fit_defaults(args.data_dir):
        _write(model, (args.out or SHIPPED_DIR) / f"{model.classifier}.json")
    _write(fit_default(args.data_dir), args.out / "voice.json" if args.out else SHIPPED_PATH)


def _write(model: Model | VoiceModel, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(model_text(model), encoding="utf-8")
    print(f"{path}  {model.digest}")
