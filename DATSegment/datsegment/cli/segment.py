import json
from argparse import Namespace

from datsegment.batch.page import PAGE_FILE
from datsegment.batch.record import FAILED
from datsegment.batch.run import segment
from datsegment.batch.summary import SUMMARY_FILE
from datsegment.cli.printing import print_report, print_warnings
from datsegment.progress import ProgressBar

SOME_FAILED = 1
OPTIONS = ("format", "series", "pre", "roi", "device", "overwrite", "workers", "scheduler")


def run(arguments: Namespace) -> int:
    output, options = arguments.output, {name: getattr(arguments, name) for name in OPTIONS}
    with ProgressBar("Segmenting") as bar:
        show = _show_in_slicer if arguments.slicer_progress else bar.show
        report = segment(arguments.inputs, output, arguments.model, **options, on_progress=show)
    cases = report.get("cases", [])
    failed = sum(case["status"] == FAILED for case in cases)
    if arguments.json:
        print(json.dumps(report))
    elif cases:
        print_warnings(report["warnings"])
        print(
            f"{len(cases) - failed} of {len(cases)} cases have a result; see "
            f"{output / SUMMARY_FILE} and {output / PAGE_FILE}"
        )
    else:
        print_report(report)
        print(f"The result is in {output / report.get('file', '')}")
    return SOME_FAILED if failed else 0


def _show_in_slicer(share: float) -> None:
    print(f"<filter-progress>{share:.4f}</filter-progress>", flush=True)
