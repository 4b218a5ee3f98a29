"""Scans of several frames, as Slicer's sequences."""

from typing import Any

from datsegment.errors import InputError
from datsegment.imaging.scan import Scan
from DATSegmentLib.scene.volumes import nodes_of, scan_from_volume, set_voxels
from DATSegmentLib.steps import Steps

VOLUME, SEQUENCE = "vtkMRMLScalarVolumeNode", "vtkMRMLSequenceNode"
BROWSER = "vtkMRMLSequenceBrowserNode"


def browser_of(proxy: Any) -> Any:
    browsers = nodes_of(proxy.GetScene(), BROWSER)
    return next((browser for browser in browsers if browser.GetSequenceNode(proxy)), None)


def frames_of(proxy: Any) -> list[Any]:
    """The nodes that hold the frames; a node that plays no sequence is its own one frame."""
    browser = browser_of(proxy)
    if browser is None:
        return [proxy]
    sequence = browser.GetSequenceNode(proxy)
    return [sequence.GetNthDataNode(n) for n in range(sequence.GetNumberOfDataNodes())]


def frame_on_show(proxy: Any) -> int:
    browser = browser_of(proxy)
    return max(0, browser.GetSelectedItemNumber()) if browser else 0


def show_frame(proxy: Any, frame: int) -> None:
    if browser := browser_of(proxy):
        browser.SetPlaybackActive(False)
        browser.SetSelectedItemNumber(frame)


def volume_of(chosen: Any) -> Steps[Any]:
    """The volume in the views for a chosen node; a MultiVolume is copied to a sequence."""
    scene = chosen.GetScene()
    if chosen.IsA(SEQUENCE):
        if not (chosen.GetNumberOfDataNodes() and chosen.GetNthDataNode(0).IsA(VOLUME)):
            raise InputError("That sequence holds no volumes; choose a scan.")
        proxies = (browser.GetProxyNode(chosen) for browser in nodes_of(scene, BROWSER))
        return next(filter(None, proxies), None) or _played(chosen, chosen.GetName())
    scan = scan_from_volume(chosen)
    if not scan.is_cine:
        return chosen
    volume = yield from add_scan(scene, scan, chosen.GetName())
    volume.SetAndObserveTransformNodeID(chosen.GetTransformNodeID())
    return volume


def add_scan(scene: Any, scan: Scan, name: str) -> Steps[Any]:
    """Gives the volume, which plays a sequence where there are several frames."""
    name = scene.GenerateUniqueName(name)
    if not scan.is_cine:
        volume = scene.AddNewNodeByClass(VOLUME, name)
        set_voxels(volume, scan.voxels[0], scan.grid)
        volume.CreateDefaultDisplayNodes()
        return volume
    sequence = new_node(scene, SEQUENCE)
    sequence.SetName(f"{name} frames")
    sequence.SetIndexName("frame")
    sequence.SetIndexUnit("")
    for number, voxels in enumerate(scan.voxels, 1):
        set_voxels(
            sequence.SetDataNodeAtValue(new_node(scene, VOLUME), str(number)), voxels, scan.grid
        )
        yield
    return _played(scene.AddNode(sequence), name)


def play_with(volume: Any, proxy: Any, frames: list[Any]) -> Steps[None]:
    """Adds `proxy` to the scene, to show `frames` in step with the volume. Edits go into them."""
    scene, browser = volume.GetScene(), browser_of(volume)
    master, sequence = browser.GetSequenceNode(volume), new_node(scene, SEQUENCE)
    sequence.SetName(f"{proxy.GetName()} frames")
    sequence.SetIndexName(master.GetIndexName())
    sequence.SetIndexUnit(master.GetIndexUnit())
    sequence.SetIndexType(master.GetIndexType())
    for number, frame in enumerate(frames):
        sequence.SetDataNodeAtValue(frame, master.GetNthIndexValue(number))
        yield
    # With no frame chosen, Slicer would add one to the new sequence.
    browser.SetSelectedItemNumber(frame_on_show(volume))
    name, was_modifying = proxy.GetName(), browser.StartModify()
    browser.AddProxyNode(scene.AddNode(proxy), scene.AddNode(sequence), False)
    browser.SetOverwriteProxyName(sequence, False)
    browser.EndModify(was_modifying)
    # Only once the proxy holds a frame, or its emptiness would be saved over that frame.
    browser.SetSaveChanges(sequence, True)
    proxy.SetName(name)


def new_node(scene: Any, kind: str) -> Any:
    """Not yet in the scene."""
    node = scene.CreateNodeByClass(kind)
    node.UnRegister(None)
    return node


def _played(sequence: Any, name: str) -> Any:
    scene = sequence.GetScene()
    volume = scene.AddNewNodeByClass(VOLUME, name)
    volume.CopyContent(sequence.GetNthDataNode(0))
    volume.CreateDefaultDisplayNodes()
    browser = scene.AddNewNodeByClass(BROWSER, f"{name} player")
    browser.AddProxyNode(volume, sequence, False)
    browser.SetOverwriteProxyName(sequence, False)
    browser.SetSelectedItemNumber(0)
    volume.SetName(name)
    return volume
