"""A progress bar on standard error. Not tqdm, because training must run on a bare machine."""

import sys
import time

WIDTH = 20


class ProgressBar:
    def __init__(self, title: str, start: float = 0.0) -> None:
        self.title, self.start = title, start
        self.started = self.shown = time.monotonic()
        self.live = sys.stderr.isatty()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def show(self, share: float, status: str = "") -> None:
        now = time.monotonic()
        if share <= self.start or now - self.shown < (0.2 if self.live else 30):
            return
        self.shown = now
        left = round((now - self.started) * (1 - share) / (share - self.start))
        bar = ("#" * round(share * WIDTH)).ljust(WIDTH)
        line = f"{self.title} [{bar}] {share:.0%}, {left // 60}:{left % 60:02d} left  {status}"
        print(
            f"\r{line:<99}" if self.live else line, end="" if self.live else "\n", file=sys.stderr
        )

    def clear(self) -> None:
        if self.live:
            print(f"\r{'':<99}\r", end="", file=sys.stderr)
