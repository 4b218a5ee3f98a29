"""A synthetic heart in Sample Data, for a first try. Nothing is downloaded."""

from typing import Any

import slicer
from slicer.i18n import tr as _

from datsegment.imaging.phantom import beating_heart
from DATSegmentLib import MODULE_FOLDER
from DATSegmentLib.panel import views
from DATSegmentLib.scene.sequences import add_scan
from DATSegmentLib.steps import at_once


def register_sample() -> None:
    import SampleData

    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="DATSegment",
        sampleName="SyntheticHeart",
        uris="",
        customDownloader=_load,
        thumbnailFileName=str(MODULE_FOLDER / "Resources" / "Icons" / "DATSegment.png"),
    )


def _load(source: Any) -> None:
    views.show_volume(at_once(add_scan(slicer.mrmlScene, beating_heart()[0], _("Synthetic heart"))))
