"""Small parts that the panes share. Object names let scripts and tests find them."""

from collections.abc import Callable, Sequence
from typing import Any

import ctk
import qt
import slicer

# These read on both the light and the dark theme.
ERROR_STYLE, WARNING_STYLE = "color: #d9342b;", "color: #b96a00;"


class Message:
    """Plain text, which takes no room while it is empty."""

    def __init__(self, name: str) -> None:
        self.label = named(qt.QLabel(), name)
        self.label.wordWrap = True
        self.label.textFormat = qt.Qt.PlainText
        self.label.textInteractionFlags = qt.Qt.TextSelectableByMouse
        self.label.hide()

    def show(self, text: str = "", style: str = "") -> None:
        self.label.text, self.label.styleSheet, self.label.visible = text, style, bool(text)

    def show_error(self, sentence: str) -> None:
        self.show(sentence, ERROR_STYLE)


def named(widget: Any, name: str) -> Any:
    widget.objectName = name
    return widget


def button(text: str, name: str, act: Callable[[], object], tip: str = "") -> Any:
    made = named(qt.QPushButton(text), name)
    made.toolTip = tip
    made.connect("clicked()", act)
    return made


def section(layout: Any, title: str, name: str, is_open: bool = False) -> tuple[Any, Any]:
    """The box, and the form in it."""
    box = named(ctk.ctkCollapsibleButton(), name)
    box.text = title
    form = qt.QFormLayout(box)
    box.collapsed = not is_open
    layout.addWidget(box)
    return box, form


def row(*widgets: Any) -> Any:
    made = qt.QWidget()
    layout = qt.QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return made


def node_selector(name: str, kinds: Sequence[str], may_be_none: bool = False) -> Any:
    selector = named(slicer.qMRMLNodeComboBox(), name)
    selector.nodeTypes = list(kinds)
    selector.showChildNodeTypes = False
    selector.addEnabled = selector.removeEnabled = selector.selectNodeUponCreation = False
    selector.noneEnabled = may_be_none
    selector.setMRMLScene(slicer.mrmlScene)
    return selector


def path_selector(name: str) -> Any:
    """A line with a button to browse for a folder. It keeps no history: paths name patients."""
    line = named(qt.QLineEdit(), name)

    def browse() -> None:
        line.text = qt.QFileDialog.getExistingDirectory(line, "", line.text) or line.text

    icon = line.style().standardIcon(qt.QStyle.SP_DirOpenIcon)
    line.addAction(icon, qt.QLineEdit.TrailingPosition).connect("triggered()", browse)
    return line


def table(name: str, headings: Sequence[str]) -> Any:
    made = named(qt.QTableWidget(0, len(headings)), name)
    made.setHorizontalHeaderLabels(list(headings))
    made.editTriggers = qt.QAbstractItemView.NoEditTriggers
    made.selectionBehavior = qt.QAbstractItemView.SelectRows
    made.selectionMode = qt.QAbstractItemView.SingleSelection
    made.verticalHeader().hide()
    made.verticalHeader().defaultSectionSize = made.fontMetrics().height() + 6
    made.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
    made.horizontalHeader().stretchLastSection = True
    made.horizontalScrollBarPolicy = qt.Qt.ScrollBarAlwaysOff
    made.wordWrap = False
    return made


def fill(made: Any, rows: Sequence[Sequence[str]], most_shown: int = 12) -> None:
    made.rowCount = len(rows)
    for number, cells in enumerate(rows):
        for column, text in enumerate(cells):
            made.setItem(number, column, qt.QTableWidgetItem(text))
    height = min(len(rows), most_shown) * made.verticalHeader().defaultSectionSize
    made.setFixedHeight(height + made.horizontalHeader().sizeHint.height() + 2 * made.frameWidth)
