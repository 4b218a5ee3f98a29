"""The models on offer: the bundled ones and the user's own folders, each with its card."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import qt
import slicer
from slicer.i18n import tr as _

from datsegment.errors import InputError
from datsegment.inference.card import Card
from datsegment.inference.catalog import bundled_field, bundled_folders
from DATSegmentLib.panel import packages
from DATSegmentLib.panel.widgets import named

OWN_FOLDERS = "DATSegment/ModelFolders"  # In Slicer's settings, one on each line.


@dataclass(frozen=True)
class Entry:
    folder: Path
    task: str


class ModelList:
    def __init__(self, on_changed: Callable[[], None]) -> None:
        self.selector = named(qt.QComboBox(), "modelSelector")
        self.selector.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        self.entries: list[Entry] = []
        self.is_chosen = False
        for folder in bundled_folders().values():
            self._append(
                bundled_field(folder, "title"), Entry(folder, bundled_field(folder, "task"))
            )
        for folder in self._own_folders() if packages.are_installed() else ():
            # One that is gone may be on a drive that is not plugged in, so it stays remembered.
            with suppress(InputError, OSError):
                self._append_own(folder)
        self.selector.connect("activated(int)", self._on_chosen)
        self.selector.connect("currentIndexChanged(int)", self._on_chosen)
        self.selector.connect("currentIndexChanged(int)", lambda _index: on_changed())

    @property
    def current(self) -> Entry:
        return self.entries[int(self.selector.currentIndex)]

    def suggest(self, task: str | None) -> None:
        """Until the user chooses one."""
        tasks = [entry.task for entry in self.entries]
        if task in tasks and not self.is_chosen:
            self.selector.currentIndex = tasks.index(task)
            self.is_chosen = False

    def add(self, folder: Path) -> None:
        packages.ensure_installed()
        folder = folder.resolve()
        if folder not in (entry.folder for entry in self.entries):
            self._append_own(folder)
            known = dict.fromkeys([*self._own_folders(), folder])
            slicer.app.userSettings().setValue(OWN_FOLDERS, "\n".join(map(str, known)))

    def choose(self, folder: Path) -> None:
        self.selector.currentIndex = [entry.folder for entry in self.entries].index(
            folder.resolve()
        )

    def named(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if card_of(entry.folder).name == name), None)

    def card_text(self) -> str:
        if not packages.are_installed():
            return str(_("The model's card shows here once Segment has installed its packages."))
        card = card_of(self.current.folder)
        lines = [
            card.name,
            _("Trained on: {data}").format(data=card.training_data.description),
            _("Terms: {terms}").format(terms=card.training_data.terms),
        ]
        if card.accuracy:
            dice = ", ".join(f"{name} {d:.0f}" for name, d in card.accuracy.dice_percent.items())
            lines.append(
                _("Dice: {dice}. {method}.").format(dice=dice, method=card.accuracy.method)
            )
        return "\n".join(
            [*lines, *(_("Limit: {limit}").format(limit=text) for text in card.limits)]
        )

    def _append_own(self, folder: Path) -> None:
        card = card_of(folder, is_checked=True)
        self._append(f"{folder.name}: {card.title}", Entry(folder, card.task))

    def _append(self, title: str, entry: Entry) -> None:
        self.entries.append(entry)
        self.selector.addItem(title, str(entry.folder))

    def _own_folders(self) -> list[Path]:
        return list(map(Path, str(slicer.app.userSettings().value(OWN_FOLDERS) or "").splitlines()))

    def _on_chosen(self, index: int) -> None:
        self.is_chosen = True


def card_of(folder: Path, is_checked: bool = False) -> Card:
    from datsegment.inference.model import find_model, read_card  # They need PyYAML.

    return find_model(str(folder)).card if is_checked else read_card(folder)
