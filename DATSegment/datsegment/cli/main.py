"""Arguments and exit statuses. A command is imported only when it runs, so help is quick."""

import argparse
import atexit
import gc
import importlib
import math
import re
import sys
from pathlib import Path
from typing import Any, NoReturn

from datsegment import __version__
from datsegment.errors import InputError, explain
from datsegment.imaging.formats import OUTPUT_ENDINGS
from datsegment.inference.devices import DEVICES

BAD_INPUT, INTERRUPTED = 2, 130
DATA_HELP = "a folder with images/ and labels/, or in the ACDC, nnU-Net, Synapse or MAMA-MIA layout"
RECIPE_HELP = "abdomen, abdomen-all, breast, breast-refined, cardiac, cardiac-paper, or a YAML file"


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # As from Python 3.13, so that -90,-105,-40 is a value and not an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see '{self.prog} --help'.")


def main(argv: list[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Spares the exit a last search of all that was imported.
    try:
        arguments = build_parser().parse_args(argv)
        status: int = importlib.import_module(f"datsegment.cli.{arguments.command}").run(arguments)
        return status
    except KeyboardInterrupt:
        print("datsegment: Interrupted; the same command goes on from here.", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        print(f"datsegment: {message}", file=sys.stderr)
        return BAD_INPUT


def build_parser() -> Parser:
    parser = Parser(prog="datsegment", description="Segment medical scans, and train the models.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> Parser:
        return commands.add_parser(name, help=summary, description=summary)

    command("demo", "segment a synthetic cine heart")
    command("models", "list the bundled models")

    segment = command("segment", "segment one scan or many")
    segment.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="image files, DICOM folders, folders of cases, or CSV lists",
    )
    segment.add_argument("-o", "--output", required=True, type=Path, help="a file or a folder")
    segment.add_argument("--format", choices=OUTPUT_ENDINGS, help="in a folder (default seg.nrrd)")
    segment.add_argument("--overwrite", action="store_true", help="replace results that exist")
    segment.add_argument("--series", help="the DICOM series to take, by number or UID")
    segment.add_argument("--pre", type=Path, help="breast: the phase before contrast")
    segment.add_argument(
        "--roi",
        nargs="+",
        help="breast: only the lesion at a point (x y z) or in a box (two corners), in LPS mm, "
        "or at a .mrk.json markup",
    )
    segment.add_argument(
        "--workers", type=count, default=1, metavar="N", help="share the cases among N processes"
    )
    segment.add_argument("--scheduler", metavar="ADDRESS", help="run the cases on a Dask cluster")
    segment.add_argument("--slicer-progress", action="store_true", help=argparse.SUPPRESS)

    evaluate = command("evaluate", "measure a model's accuracy on labelled scans")
    evaluate.add_argument("--data", required=True, type=Path, help=DATA_HELP)
    evaluate.add_argument(
        "--every-nth-patient", type=count, default=1, metavar="N", help="5 is the validation split"
    )
    evaluate.add_argument("--patients", nargs="+", default=(), metavar="NAME", help="only these")

    prepare = command("prepare", "make a training cache, to train on another machine")
    prepare.add_argument("recipe", help=RECIPE_HELP)
    prepare.add_argument("--data", required=True, type=Path, help=DATA_HELP)
    prepare.add_argument("-o", "--output", required=True, type=Path, help="the cache file")

    train = command("train", "train a model; the same command resumes")
    train.add_argument("recipe", nargs="?", help=RECIPE_HELP)
    train.add_argument("--slicer-progress", action="store_true", help=argparse.SUPPRESS)
    train.add_argument("--data", required=True, type=Path, help=f"a cache, or {DATA_HELP}")
    train.add_argument(
        "--from",
        dest="start",
        metavar="MODEL",
        help="the model to fine-tune, or to start a recipe from",
    )
    train.add_argument("--max-minutes", type=minutes, metavar="M", help="fit training into this")
    train.add_argument("-o", "--output", required=True, type=Path, help="the new model's folder")

    export = command("export", "add the ONNX graph to a model trained on a bare machine")
    export.add_argument("folder", type=Path)

    for runs_model in (segment, evaluate):
        runs_model.add_argument("--model", required=True, help="a bundled model, or a folder")
        runs_model.add_argument("--json", action="store_true", help="print one JSON object")
    for runs_network in (segment, evaluate, train):
        runs_network.add_argument("--device", choices=DEVICES, default="auto")
    return parser


def minutes(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return int(text)
