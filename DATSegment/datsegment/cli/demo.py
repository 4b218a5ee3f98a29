import tempfile
from argparse import Namespace
from pathlib import Path

from datsegment.cli.printing import print_report
from datsegment.imaging.outline import outlines_in
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.writing import write_labels, write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.measurements.by_task import measure


def run(arguments: Namespace) -> int:
    model = find_model("cardiac")
    cine, true = beating_heart()
    result = Segmenter(model).segment(cine)
    folder = Path(tempfile.mkdtemp(prefix="datsegment-demo-"))
    write_scan(cine, folder / "cine.nii.gz")
    write_scan(result.labels, folder / "cine-labels.nii.gz")
    write_scan(cine.with_voxels(cine.voxels[:1]), folder / "diastole.nrrd")
    diastole = cine.with_voxels(result.labels.voxels[:1])
    write_labels(diastole, model.card.labels, folder / "diastole.seg.nrrd")
    print(f"A synthetic heart of {len(cine.voxels)} frames:")
    print_report(result.findings.report())
    frames = [outlines_in(frame, model.card.labels) for frame in true.voxels]
    drawn = measure(model.card.task, cine, frames)
    print(f"It was drawn with an LV ejection fraction of {drawn['lv_ef_percent']:.1f}%.")
    print("Drop the two 'diastole' files on 3D Slicer to see it. The results are in")
    print(folder)
    return 0
