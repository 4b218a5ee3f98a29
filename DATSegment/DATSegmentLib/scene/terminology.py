"""Slicer's own terminologies lack some of the models' codes, so the extension ships one."""

from typing import Any

from DATSegmentLib import MODULE_FOLDER

TERMINOLOGY_FILE = MODULE_FOLDER / "Resources" / "DATSegment.term.json"


def load_terminology(terminologies_logic: Any) -> None:
    terminologies_logic.LoadTerminologyFromFile(str(TERMINOLOGY_FILE))
