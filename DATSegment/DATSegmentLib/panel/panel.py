"""What the panel does: from a click, through the worker, to segments on show."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _

from datsegment.errors import UNEXPECTED, InputError, explain
from datsegment.imaging.scan import Scan
from datsegment.inference.result import Result
from DATSegmentLib.panel import packages, views
from DATSegmentLib.panel.controls import Controls
from DATSegmentLib.panel.editor import EmbeddedEditor
from DATSegmentLib.panel.worker_client import Listener, WorkerClient
from DATSegmentLib.scene.segmentations import add_segmentation, centre_of
from DATSegmentLib.scene.volumes import check_unchanged, likely_task, scan_from_volume


class Panel:
    def __init__(self, layout: Any) -> None:
        self.controls, self.editor, self.worker = Controls(layout), EmbeddedEditor(), WorkerClient()
        layout.addWidget(self.editor.widget)
        self.controls.segment.connect("clicked()", self.segment)
        self.controls.cancel.connect("clicked()", self.cancel)
        self.controls.input.connect("currentNodeChanged(vtkMRMLNode*)", self._suggest_model)
        self._followed: Any = None
        scene, selection = slicer.mrmlScene, slicer.app.applicationLogic().GetSelectionNode()
        shown_by = [selection, *slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")]
        observed = [
            (scene, scene.StartCloseEvent, self._on_scene_closing),
            (scene, scene.EndCloseEvent, self.editor.attach),
            (scene, scene.EndImportEvent, self.editor.attach),
            *((node, "ModifiedEvent", self._follow_volume_on_show) for node in shown_by),
        ]
        self._observers = [
            (source, source.AddObserver(event, lambda *_, act=act: act()))
            for source, event, act in observed
        ]

    def enter(self) -> None:
        self._follow_volume_on_show()
        self._suggest_model(self.controls.input.currentNode())
        self.editor.enter()
        if packages.are_installed():
            self.worker.warm_up()

    def exit(self) -> None:
        self.editor.exit()

    def cleanup(self) -> None:
        self.worker.stop()
        for source, tag in self._observers:
            source.RemoveObserver(tag)

    def segment(self) -> None:
        controls = self.controls
        with self._errors_shown():
            volume = controls.input.currentNode()
            if volume is None:
                raise InputError(_("There is no input volume; load a scan first."))
            self._suggest_model(volume)  # Its voxels may have come after it was chosen.
            scan, model = scan_from_volume(volume), Path(controls.model.currentData)
            controls.show_busy()
            packages.ensure_installed()
            on_result = partial(self._on_result, volume, scan, model.name)
            listener = Listener(controls.show_progress, on_result, controls.show_error)
            self.worker.segment(scan, model, controls.device.currentData, listener)

    def cancel(self) -> None:
        self.worker.stop()
        self.controls.show_idle(_("Cancelled."))

    def _on_result(self, volume: Any, scan: Scan, model_name: str, result: Result) -> None:
        with self._errors_shown():
            check_unchanged(volume, scan)
            if result.findings.segments:
                segmentation = add_segmentation(volume, result, model_name)
                self.editor.edit(segmentation, volume)
                views.show_result(volume, centre_of(volume, result))
            self.controls.show_findings(result.findings)
        self._follow_volume_on_show()

    def _follow_volume_on_show(self) -> None:
        """Only when it changes, so that a choice made in the list stands."""
        shown = views.volume_on_show()
        if shown is not self._followed and not self.worker.is_busy:
            self._followed = shown
            if shown is not None and shown is not self.controls.input.currentNode():
                self.controls.input.setCurrentNode(shown)
            self._suggest_model(self.controls.input.currentNode())

    def _suggest_model(self, volume: Any) -> None:
        if task := likely_task(volume):
            self.controls.suggest_model(task)

    def _on_scene_closing(self) -> None:
        if self.worker.is_busy:
            self.worker.stop()
        self.editor.release()
        self.editor.widget.setSegmentationNode(None)
        self.controls.forget_model_choice()
        self.controls.show_idle()

    @contextmanager
    def _errors_shown(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            sentence = explain(error)
            self.controls.show_error(sentence or UNEXPECTED)
            if sentence is None:
                raise
