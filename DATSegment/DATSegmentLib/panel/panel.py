"""What the panel does: from a click, through the worker, to segments on show."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.errors import InputError
from datsegment.imaging.formats import ENDINGS, case_name
from datsegment.imaging.reading import read_source
from datsegment.imaging.source import WANTED, Wanted
from DATSegmentLib.panel import packages, views
from DATSegmentLib.panel.controls import BOX, POINT, Controls
from DATSegmentLib.panel.editor import EmbeddedEditor
from DATSegmentLib.panel.export_pane import ExportPane
from DATSegmentLib.panel.measure_pane import MeasurePane
from DATSegmentLib.panel.review_pane import ReviewPane
from DATSegmentLib.panel.runner import Runner, errors_shown
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.training_pane import TrainingPane
from DATSegmentLib.panel.worker_client import WorkerClient
from DATSegmentLib.panel.worklist_pane import WorklistPane
from DATSegmentLib.scene.inputs import Inputs, region_from_markup
from DATSegmentLib.scene.review import notes_of, start_review
from DATSegmentLib.scene.segmentations import add_segmentation
from DATSegmentLib.scene.sequences import SEQUENCE, volume_of
from DATSegmentLib.scene.volumes import likely_task
from DATSegmentLib.steps import Steps, in_thread


class Panel:
    def __init__(self, layout: Any) -> None:
        self.worker, self.editor = WorkerClient(), EmbeddedEditor()
        self.controls = controls = Controls(layout, self._on_model_changed)
        self.runner = Runner(controls.show_error)
        self.session = Session(self.editor)
        self.review = ReviewPane(layout, self.session)
        self.measures = MeasurePane(layout, self.session)
        self.editor.add_to(layout)
        self.exports = ExportPane(layout, self.session)
        self.worklist = WorklistPane(layout, self.session, controls.models)
        self.training = TrainingPane(layout, self.session, controls.models, self.worklist)
        layout.addStretch()
        self._followed: Any = None
        self._connect()

    def enter(self) -> None:
        self._follow_volume_on_show()
        self._suggest_model()
        self.editor.enter()
        self.session.resume()
        self.controls.gpu.visible = packages.could_use_gpu()
        self._on_model_changed()

    def exit(self) -> None:
        self.editor.exit()

    def cleanup(self) -> None:
        self.worklist.close()
        for part in (self.runner, self.worker, self.session, self.training):
            part.stop()
        for source, tag in self._observers:
            source.RemoveObserver(tag)

    def segment(self) -> None:
        self._suggest_model()  # The volume's voxels may have come after it was chosen.
        self.controls.show_busy(_("Segmenting..."))
        self.runner.start(self._segmenting())

    def open(self, path: Path) -> None:
        """Through the engine's reader, since Slicer's keeps one frame of a 4D NIfTI."""
        self.controls.show_busy(_("Opening..."))
        self.runner.start(self._opening(path))

    def cancel(self) -> None:
        self.runner.stop()
        self.controls.show_idle(_("Cancelled."))

    def _segmenting(self) -> Steps[None]:
        controls, model = self.controls, self.controls.models.current
        if controls.input.currentNode() is None:
            raise InputError(_("There is no input volume; load a scan first."))
        volume = yield from volume_of(controls.input.currentNode())
        inputs, region = Inputs(model.task, volume), None
        if controls.takes_phases:
            inputs = replace(
                inputs, pre=controls.pre.currentNode(), late=controls.late.currentNode()
            )
            markup = controls.region.currentNode()
            region = region_from_markup(markup, volume) if markup else None
        stamp, scan = inputs.stamp(), (yield from inputs.scan())
        if not packages.are_installed():
            packages.ensure_installed()
            controls.show_model()
        device = controls.device.currentData
        result, scores = yield from self.worker.segment(
            scan, model.folder, device, region, controls.show_progress
        )
        inputs.check_unchanged(stamp)
        if result.findings.segments:
            node = yield from add_segmentation(volume, result, model.folder.name)
            notes = replace(notes_of(result.findings), body=self.session.body_of(volume))
            review = start_review(node, inputs, notes, scores)
            review.remember(scan)
            yield from self.session.show(review)
        controls.show_findings(result.findings)
        self._followed = views.volume_on_show()

    def _opening(self, path: Path) -> Steps[None]:
        models = self.controls.models
        wanted = WANTED[models.current.task] if models.is_chosen else Wanted(frames="any")
        source = yield from in_thread(lambda: read_source(path, wanted))
        volume = yield from self.session.add_source(source, case_name(path))
        self.controls.show_idle("\n".join(source.notices))
        self.controls.input.setCurrentNode(volume)

    def _ask_to_open(self, is_folder: bool) -> None:
        parent, kinds = slicer.util.mainWindow(), " ".join(f"*.{e}" for e in (*ENDINGS, "dcm"))
        if is_folder:
            path = qt.QFileDialog.getExistingDirectory(parent, _("Open a DICOM folder"))
        else:
            path = qt.QFileDialog.getOpenFileName(parent, _("Open a scan"), "", kinds)
        if path:
            self.open(Path(path))

    def _ask_for_model(self) -> None:
        if path := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Add a model")):
            with errors_shown(self.controls.show_error):
                self.controls.models.add(Path(path))
                self.controls.models.choose(Path(path))

    def _install_for_gpu(self) -> None:
        with errors_shown(self.controls.show_error):
            packages.ensure_pytorch()
            self.worker.stop()
            self.controls.gpu.visible = packages.could_use_gpu()

    def _connect(self) -> None:
        controls, menu = self.controls, qt.QMenu(self.controls.open)
        for text, is_folder in ((_("File..."), False), (_("DICOM folder..."), True)):
            menu.addAction(text).connect("triggered()", partial(self._ask_to_open, is_folder))
        controls.open.setMenu(menu)
        for widget, act in (
            (controls.segment, self.segment),
            (controls.cancel, self.cancel),
            (controls.add_model, self._ask_for_model),
            (controls.gpu, self._install_for_gpu),
            (controls.point, partial(controls.place, POINT)),
            (controls.box, partial(controls.place, BOX)),
        ):
            widget.connect("clicked()", lambda act=act: act())
        controls.input.connect("currentNodeChanged(vtkMRMLNode*)", self._on_input_changed)
        scene, selection = slicer.mrmlScene, slicer.app.applicationLogic().GetSelectionNode()
        shown_by = [selection, *slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")]
        observed = [
            (scene, scene.StartCloseEvent, self._on_scene_closing),
            (scene, scene.EndCloseEvent, self.editor.attach),
            (scene, scene.EndImportEvent, self.session.resume),
            (scene, scene.StartSaveEvent, self.session.settle),
            *((node, "ModifiedEvent", self._follow_volume_on_show) for node in shown_by),
        ]
        self._observers = [
            (source, source.AddObserver(event, lambda *_, act=act: act()))
            for source, event, act in observed
        ]

    def _follow_volume_on_show(self) -> None:
        """Only when it changes, so that a choice made in the list stands."""
        shown = views.volume_on_show()
        if shown is not self._followed and not self.runner.is_busy:
            self._followed = shown
            if shown is not None and shown is not self.controls.input.currentNode():
                self.controls.input.setCurrentNode(shown)
            self._suggest_model()

    def _on_input_changed(self, node: Any) -> None:
        """Another scan may be another patient's: the phases and the region must not carry over."""
        for selector in (self.controls.pre, self.controls.late, self.controls.region):
            selector.setCurrentNode(None)
        self._suggest_model()

    def _suggest_model(self) -> None:
        chosen = self.controls.input.currentNode()
        if chosen is not None and chosen.IsA(SEQUENCE):
            chosen = chosen.GetNthDataNode(0) if chosen.GetNumberOfDataNodes() else None
        if chosen is not None and chosen.IsA("vtkMRMLVolumeNode"):
            self.controls.models.suggest(likely_task(chosen))

    def _on_model_changed(self) -> None:
        self.controls.show_model()
        if packages.are_installed() and not self.runner.is_busy:
            self.worker.warm_up(
                self.controls.models.current.folder, self.controls.device.currentData
            )

    def _on_scene_closing(self) -> None:
        self.runner.stop()
        self.worklist.close()
        self.editor.release()
        self.editor.widget.setSegmentationNode(None)
        self.controls.models.is_chosen = False
        self.controls.show_idle()
