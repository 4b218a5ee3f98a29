"""The table of segments, the doubtful slices, and the slider that moves a border."""

import html
from typing import Any

import qt
from slicer.i18n import tr as _

from datsegment.inference.result import Segment
from datsegment.review.borders import MOST_GROWTH
from DATSegmentLib.panel import views
from DATSegmentLib.panel.runner import errors_shown
from DATSegmentLib.panel.session import Session
from DATSegmentLib.panel.widgets import Message, button, fill, named, row, section, table
from DATSegmentLib.scene.borders import growth_of, has_scores, set_growth
from DATSegmentLib.scene.displays import uncertainty_volume
from DATSegmentLib.scene.review import Row
from DATSegmentLib.scene.sequences import show_frame
from DATSegmentLib.scene.volumes import to_world
from DATSegmentLib.steps import at_once

STEPS_EACH_WAY = 10


class ReviewPane:
    def __init__(self, layout: Any, session: Session) -> None:
        self.session, self.editor = session, session.editor.widget
        self.box, form = section(layout, _("Review"), "reviewSection", is_open=True)
        headings = (_("Segment"), _("mL"), _("Confidence"), _("State"), _("Warnings"))
        self.table, self.message = table("segmentTable", headings), Message("reviewLabel")
        self.next = button(_("Next doubtful slice"), "doubtButton", self.next_doubtful)
        self.overlay = named(qt.QCheckBox(_("Show uncertainty")), "uncertaintyBox")
        self.growth = named(qt.QSlider(qt.Qt.Horizontal), "growthSlider")
        self.growth.setRange(-STEPS_EACH_WAY, STEPS_EACH_WAY)
        self.growth.tracking, self.growth.pageStep = False, 2
        self.growth.toolTip = _("Moves the chosen segment's border along the network's scores.")
        undo = button(_("Undo"), "undoButton", lambda: self.editor.undo())
        one = button(_("Approve segment"), "approveButton", lambda: self.approve(False))
        every = button(_("Approve all"), "approveAllButton", lambda: self.approve(True))
        form.addRow(self.table)
        form.addRow(row(self.next, self.overlay))
        form.addRow(_("Shrink or grow:"), row(self.growth, undo))
        form.addRow(row(one, every))
        form.addRow(self.message.label)
        self._doubts: list[tuple[int, int]] = []
        self._seen, self._shown = 0, session.review
        self.table.connect("cellClicked(int,int)", lambda number, _column: self.jump_to(number))
        self.overlay.connect("toggled(bool)", lambda _on: self._show_overlay())
        self.growth.connect("valueChanged(int)", self._grow)
        self.editor.connect("currentSegmentIDChanged(QString)", lambda _id: self._show_choice())
        session.listeners.append(self._show)
        self._show()

    def jump_to(self, number: int) -> None:
        review, snapshot, chosen = self.session.review, self.session.snapshot, self._rows()[number]
        self.editor.setCurrentSegmentID(chosen.segment_id)
        self._show_choice()
        if review and snapshot and chosen.outline.mask.size:
            place_mm = snapshot.scan.grid.to_mm(chosen.outline.middle())
            views.centre_on(to_world(review.inputs.volume, place_mm))

    def next_doubtful(self) -> None:
        review = self.session.review
        if not (review and review.scores):
            return
        self._doubts = self._doubts or review.scores.doubtful_slices()
        if self._doubts:
            rank = self._seen % len(self._doubts)
            (frame, index), self._seen = self._doubts[rank], self._seen + 1
            show_frame(review.segmentation, frame)
            place_mm = review.scores.most_doubtful_mm(frame, index)
            views.centre_on(to_world(review.inputs.volume, place_mm))
            text = _("Doubtful slice {rank} of {count}, the least sure first.")
            self.message.show(text.format(rank=rank + 1, count=len(self._doubts)))

    def approve(self, every: bool) -> None:
        if review := self.session.review:
            with errors_shown(self.message.show_error):
                chosen = None if every else {self.editor.currentSegmentID()}
                review.approve(at_once(review.snapshot()), chosen)
                self.session.refresh()

    def _grow(self, steps: int) -> None:
        if review := self.session.review:
            with errors_shown(self.message.show_error):
                self.editor.saveStateForUndo()
                set_growth(
                    review, self.editor.currentSegmentID(), steps * MOST_GROWTH / STEPS_EACH_WAY
                )

    def _rows(self) -> list[Row]:
        review, snapshot = self.session.review, self.session.snapshot
        if not (review and snapshot and review.is_alive):
            return []
        return snapshot.rows[min(review.frame, len(snapshot.rows) - 1)]

    def _show(self) -> None:
        review, rows = self.session.review, self._rows()
        if review is not self._shown:
            self._shown, self._doubts, self._seen = review, [], 0
            self.overlay.checked = False
            self.message.show()
        if self.session.error:
            self.message.show_error(self.session.error)
        self.box.visible = bool(rows or self.session.error)
        fill(self.table, [_cells(own.segment) for own in rows])
        for number, own in enumerate(rows):
            colour = qt.QColor(*own.outline.label.colour)
            self.table.item(number, 0).setData(qt.Qt.DecorationRole, colour)
            self.table.item(number, 4).setToolTip(html.escape(" ".join(own.segment.warnings)))
        self.next.enabled = self.overlay.enabled = bool(rows and review and review.scores)
        self._show_choice()
        if self.overlay.checked:
            self._show_overlay()

    def _show_choice(self) -> None:
        review, chosen = self.session.review, self.editor.currentSegmentID()
        ids = [own.segment_id for own in self._rows()]
        segment = None
        if review and chosen in ids:
            self.table.selectRow(ids.index(chosen))
            segment = review.segmentation.GetSegmentation().GetSegment(chosen)
        self.growth.enabled = bool(review and has_scores(review, segment))
        self.growth.blockSignals(True)
        self.growth.value = (
            round(growth_of(segment) / MOST_GROWTH * STEPS_EACH_WAY) if segment else 0
        )
        self.growth.blockSignals(False)

    def _show_overlay(self) -> None:
        review, shown = self.session.review, None
        if self.overlay.checked and review and review.is_alive and review.scores:
            shown = uncertainty_volume(review.inputs.volume, review.scores, review.frame)
        views.show_overlay(shown)


def _cells(segment: Segment) -> list[str]:
    states = {"automatic": _("automatic"), "edited": _("edited"), "approved": _("approved")}
    return [
        segment.label.title,
        f"{'≥ ' * segment.cut_by_edge}{segment.volume_ml:.1f}",
        f"{segment.confidence:.2f}" if segment.confidence else "",
        states[segment.state],
        " ".join(segment.warnings),
    ]
