"""What a review adds to the views: the uncertainty, and a plot. Neither is saved."""

from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkTable

from datsegment.inference.score_map import FULL, ScoreMap
from datsegment.plots import Plot
from DATSegmentLib.scene.sequences import new_node
from DATSegmentLib.scene.volumes import nodes_of, set_voxels

ROLE = "DATSegment.Display"
LEAST_SHOWN, MOST_UNCERTAIN = 0.05 * FULL, 0.5 * FULL


def uncertainty_volume(volume: Any, scores: ScoreMap, frame: int) -> Any:
    node = _own(volume.GetScene(), "vtkMRMLScalarVolumeNode", "Uncertainty")
    set_voxels(node, scores.uncertainty(frame), scores.grid)
    node.SetAndObserveTransformNodeID(volume.GetTransformNodeID())
    if node.GetDisplayNode() is None:
        node.CreateDefaultDisplayNodes()
        display = node.GetDisplayNode()
        display.SetSaveWithScene(False)
        display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeFileInferno.txt")
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(-MOST_UNCERTAIN / 2, MOST_UNCERTAIN)
        display.SetThreshold(LEAST_SHOWN, FULL)
        display.ApplyThresholdOn()
    return node


def chart_of(scene: Any, plot: Plot | None, name: str) -> Any:
    table, chart = (_own(scene, f"vtkMRML{kind}Node", name) for kind in ("Table", "PlotChart"))
    chart.RemoveAllPlotSeriesNodeIDs()
    if plot is None:
        return chart
    columns = vtkTable()
    for number, values in enumerate([plot.lines[0].x, *(line.y for line in plot.lines)]):
        column = numpy_to_vtk(np.array(values, float), deep=True)
        column.SetName(str(number))
        columns.AddColumn(column)
    table.SetAndObserveTable(columns)
    for number, line in enumerate(plot.lines, 1):
        series = _own(scene, "vtkMRMLPlotSeriesNode", f"{name} {number}")
        series.SetName(line.name)
        series.SetPlotType(slicer.vtkMRMLPlotSeriesNode.PlotTypeScatter)
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetXColumnName("0")
        series.SetYColumnName(str(number))
        series.SetColor([part / 255 for part in line.colour])
        chart.AddAndObservePlotSeriesNodeID(series.GetID())
    chart.SetXAxisTitle(plot.x_title)
    chart.SetYAxisTitle(plot.title)
    return chart


def _own(scene: Any, kind: str, name: str) -> Any:
    node = next((n for n in nodes_of(scene, kind) if n.GetAttribute(ROLE) == name), None)
    if node is None:
        node = new_node(scene, kind)
        node.SetName(name)
        node.SetAttribute(ROLE, name)
        node.SetSaveWithScene(False)
        scene.AddNode(node)
    return node


def has_chart(scene: Any, name: str) -> bool:
    charts = [] if scene.IsClosing() else nodes_of(scene, "vtkMRMLPlotChartNode")
    return any(chart.GetAttribute(ROLE) == name for chart in charts)
