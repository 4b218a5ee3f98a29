"""Saves the segments, their measurements or a report."""

import os
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.errors import InputError
from DATSegmentLib.panel.runner import Runner
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.widgets import WARNING_STYLE, Message, button, named, row, section
from DATSegmentLib.scene.exporting import export
from DATSegmentLib.scene.sequences import frames_of
from DATSegmentLib.steps import Steps


class ExportPane:
    def __init__(self, layout: Any, session: Session) -> None:
        self.session, self.message = session, Message("exportLabel")
        self.runner = Runner(self.message.show_error)
        self.box, form = section(layout, _("Export"), "exportSection")
        self.format = named(qt.QComboBox(), "formatSelector")
        for ending, title in (
            ("seg.nrrd", _("Segmentation")),
            ("nii.gz", _("NIfTI labels")),
            ("dcm", _("DICOM SEG")),
            ("stl", _("Surfaces")),
            ("csv", _("Measurements")),
            ("html", _("Report")),
        ):
            self.format.addItem(f"{title} (.{ending})", ending)
        form.addRow(row(self.format, button(_("Export..."), "exportButton", self._ask)))
        form.addRow(self.message.label)
        session.listeners.append(lambda: self.box.setEnabled(bool(session.snapshot)))
        self.box.enabled = False

    def export(self, path: Path, dicom: Path | None = None) -> None:
        self.message.show(_("Writing..."))
        self.runner.start(self._exporting(path, dicom))

    def _exporting(self, path: Path, dicom: Path | None) -> Steps[None]:
        review = self.session.review
        if not (review and review.is_alive):
            raise InputError(_("There is nothing to export; segment a scan first."))
        folder, series, files = self._origin(review.inputs.volume)
        stored = (node.GetStorageNode() for node in review.inputs.nodes)
        files += [Path(own.GetFileName()) for own in stored if own and own.GetFileName()]
        if path.exists() and any(file.exists() and path.samefile(file) for file in files):
            raise InputError(_("That would replace the scan; choose another name."))
        notices = yield from export(review, path, dicom or folder, None if dicom else series)
        lines = [_("Wrote {name}.").format(name=path.name), *notices]
        self.message.show("\n".join(lines), WARNING_STYLE * bool(notices))

    def _ask(self) -> None:
        review, parent = self.session.review, slicer.util.mainWindow()
        ending, dicom = self.format.currentData, None
        if review is None:
            return
        dialog = qt.QFileDialog(parent, _("Export"), f"segments.{ending}", f"*.{ending}")
        dialog.acceptMode, dialog.defaultSuffix = qt.QFileDialog.AcceptSave, ending
        if not dialog.exec_():
            return
        if ending == "dcm" and self._origin(review.inputs.volume)[0] is None:
            chosen = qt.QFileDialog.getExistingDirectory(parent, _("The scan's DICOM folder"))
            dicom = Path(chosen) if chosen else None
        self.export(Path(dialog.selectedFiles()[0]), dicom)

    def _origin(self, volume: Any) -> tuple[Path | None, str | None, list[Path]]:
        """The folder, series and files of a volume's DICOM, where they are known."""
        origin, series = self.session.origin_of(volume), None
        if origin:
            images = [image for frame in origin.frames for image in frame]
            files, series = [i.path for i in images], ",".join({i.series for i in images})
        else:
            uids = (frame.GetAttribute("DICOM.instanceUIDs") or "" for frame in frames_of(volume))
            database = getattr(slicer, "dicomDatabase", None)
            names = (
                [database.fileForInstance(u) for u in " ".join(uids).split()] if database else []
            )
            files = [Path(name) for name in names if name]
        return (Path(os.path.commonpath(files)) if files else None), series, files
