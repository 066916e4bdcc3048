"""What the command line shows a person: a line for each claim, progress, and a summary."""

from __future__ import annotations

import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TextIO

from truncverify.result import Result, Verdict
from truncverify.result_text import brief, counted, details, printable, status

_STATUS_WIDTH = len("tested, not proved")
_LOG_EVERY_SECONDS = 10
_BAR_WIDTH = 20


def message_text(message: object) -> str:
    return "\n".join(map(printable, str(message).split("\n")))


def claim_text(result: Result, *, proof: bool = False) -> str:
    """A claim's entry in ``verify``."""
    surprise = "" if result.as_expected or result.verdict is Verdict.ERROR else f"  [expected {result.claim.expect}]"
    line = f"{status(result):<{_STATUS_WIDTH}}  {printable(result.id)}  ({result.seconds:.2f} s){surprise}"
    if result.verdict is Verdict.ERROR or (result.verdict is Verdict.PROVED and result.as_expected and not proof):
        return line
    lines = [
        f"  {printable(result.claim.text.statement)}",
        *details(result, proof=proof or result.verdict is Verdict.UNDECIDED),
    ]
    return "\n".join([line, *(f"  {detail}" for detail in lines)])


def timing_text(results: Sequence[Result], seconds: float) -> str:
    devices = " and the ".join(sorted({result.device.upper() for result in results if result.device}))
    return f"{seconds:.2f} s on the {devices}" if devices else f"{seconds:.2f} s"


def summary_text(results: Sequence[Result], seconds: float, problems: Sequence[str]) -> str:
    """The counts, and then everything unexpected. ``problems`` are those that belong to no result."""
    counts = "; ".join(f"{count:,} {words}" for words, count in Counter(map(status, results)).most_common())
    lines = [f"{counted(len(results), 'claim')} in {timing_text(results, seconds)}{': ' * bool(counts)}{counts}"]
    if cut_short := [result for result in results if result.as_expected and result.message]:
        lines += [f"{len(cut_short):,} stopped early:", *(f"  {_summary_line(result)}" for result in cut_short)]
    unexpected = [_summary_line(result) for result in results if not result.as_expected]
    unexpected += [printable(problem.partition("\n")[0]) for problem in problems]
    lines.append(f"{len(unexpected):,} not as expected:" if unexpected else "All as expected.")
    return "\n".join([*lines, *(f"  {line}" for line in unexpected)])


def _summary_line(result: Result) -> str:
    if result.verdict is Verdict.ERROR:
        return printable(result.message.partition("\n")[0])
    expected = "" if result.as_expected else f" [expected {result.claim.expect}]"
    return f"{printable(result.claim.place or result.id)}: {brief(result)}{expected}"


class Progress:
    """A line that is redrawn on a terminal. A log gets a plain line now and then."""

    def __init__(self, total: int, stream: TextIO, sampling: Callable[[], tuple[int, int]] = lambda: (0, 0)) -> None:
        self._sampling = sampling
        self._total, self._stream, self._live = total, stream, stream.isatty()
        self._done = self._unexpected = 0
        self._drawn = ""
        self._start = self._logged = time.perf_counter()

    def count(self, *, as_expected: bool) -> None:
        self._done += 1
        self._unexpected += not as_expected

    def show(self) -> None:
        now = time.perf_counter()
        text = f"{self._done:,}/{self._total:,} claims, {now - self._start:.0f} s"
        text += f", {self._unexpected:,} not as expected" * bool(self._unexpected)
        tested, wanted = self._sampling()
        text += f", {tested:,} of {wanted:,} samples" * bool(wanted)
        if self._live:
            bar = "#" * (_BAR_WIDTH * self._done // self._total)
            line = f"[{bar:.<{_BAR_WIDTH}}] {text}"[: shutil.get_terminal_size().columns - 1]
            if line != self._drawn:
                print(f"\r{line:<{len(self._drawn)}}", end="", file=self._stream, flush=True)
                self._drawn = line
        elif now - self._logged >= _LOG_EVERY_SECONDS or self._done == self._total:
            self._logged = now
            print(text, file=self._stream, flush=True)

    def clear(self) -> None:
        """Make way for other output."""
        if self._drawn:
            print(f"\r{' ' * len(self._drawn)}\r", end="", file=self._stream, flush=True)
            self._drawn = ""
