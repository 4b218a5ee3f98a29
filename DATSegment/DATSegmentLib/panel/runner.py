"""Runs steps between the window's events, and shows what goes wrong."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import qt

from datsegment.errors import UNEXPECTED, explain
from DATSegmentLib.steps import Steps

TURN_SECONDS = 0.03


class Runner:
    """One piece of work at a time; starting another drops it."""

    def __init__(self, on_error: Callable[[str], None]) -> None:
        self.on_error = on_error
        self._steps: Steps[None] | None = None
        self._timer = qt.QTimer()
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self._take_turn)

    @property
    def is_busy(self) -> bool:
        return self._steps is not None

    def start(self, steps: Steps[None], delay_ms: int = 0) -> None:
        self.stop()
        self._steps = steps
        self._timer.start(delay_ms)

    def stop(self) -> None:
        steps, self._steps = self._steps, None
        self._timer.stop()
        if steps is not None and not steps.gi_running:  # type: ignore[attr-defined]
            steps.close()

    def _take_turn(self) -> None:
        steps, until = self._steps, time.monotonic() + TURN_SECONDS
        if steps is None:
            return
        goes_on = False
        try:
            with errors_shown(self.on_error):
                goes_on = any(self._steps is not steps or time.monotonic() > until for _ in steps)
        finally:
            if self._steps is steps:
                self._steps = steps if goes_on else None
                if goes_on:
                    self._timer.start(0)


@contextmanager
def errors_shown(show: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        sentence = explain(error)
        show(sentence or UNEXPECTED)
        if sentence is None:
            raise
