import json
from argparse import Namespace
from dataclasses import asdict

from datsegment.cli.printing import print_table, print_warnings
from datsegment.errors import InputError
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.measurements.accuracy import METRICS
from datsegment.training.datasets import find_cases, validation_cases
from datsegment.training.evaluation import Row, evaluate

HEADINGS = ["Dice %", "HD95 mm", "Precision %", "Recall %", "IoU %"]


def run(arguments: Namespace) -> int:
    segmenter = Segmenter(find_model(arguments.model), arguments.device)
    cases = validation_cases(
        find_cases(arguments.data), arguments.every_nth_patient, arguments.patients
    )
    if unknown := set(arguments.patients).difference(case.patient for case in cases):
        raise InputError(f"There is no patient {min(unknown)} in the data; correct --patients.")
    evaluation = evaluate(segmenter, cases)
    if arguments.json:
        print(json.dumps(asdict(evaluation)))
        return 0
    rows = [[r["case"], r["structure"], *(_number(r[m]) for m in METRICS)] for r in evaluation.rows]
    print_table([["Case", "Structure", *HEADINGS], *rows])
    print()
    summary = [
        [name, *map(_spread, spreads.values())] for name, spreads in evaluation.summary.items()
    ]
    print_table([["Mean (SD)", *HEADINGS], *summary])
    for name, spread in evaluation.measurements.items():
        print(f"{name}: {_spread(spread)} over {spread['count']} patients")
    print_warnings(evaluation.warnings)
    return 0


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _spread(spread: Row) -> str:
    return f"{_number(spread['mean'])} ({_number(spread['sd'])})"
