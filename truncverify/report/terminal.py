"""What the command line shows a person: a line for each claim, progress, and a summary."""

from __future__ import annotations

import shlex
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from truncverify.reading.claim import ClaimText
from truncverify.result import Result, Verdict
from truncverify.result_text import brief, counted, details, one_line, printable, status
from truncverify.solvers.experiment import ExperimentResult

_STATUS_WIDTH = len("tested, not proved")
_LOG_EVERY_SECONDS = 10
_BAR_WIDTH = 20


def message_text(message: object) -> str:
    return "\n".join(map(printable, str(message).split("\n")))


def claim_text(result: Result, *, proof: bool = False) -> str:
    """A claim's entry in ``verify``."""
    surprise = "" if result.as_expected or result.verdict is Verdict.ERROR else f"  [expected {result.claim.expect}]"
    line = f"{status(result):<{_STATUS_WIDTH}}  {printable(result.id)}  ({result.seconds:.2f} s){surprise}"
    quiet = result.verdict is Verdict.PROVED and result.as_expected and not proof and not result.claim.reading
    if result.verdict is Verdict.ERROR or quiet:
        return line
    lines = [
        f"  {printable(result.claim.text.statement)}",
        *details(result, proof=proof or result.verdict is Verdict.UNDECIDED),
    ]
    return "\n".join([line, *(f"  {detail}" for detail in lines)])


def experiment_text(result: ExperimentResult) -> str:
    """An experiment's entry in ``verify``. Its checks are listed if any went wrong."""
    line = f"{result.outcome:<{_STATUS_WIDTH}}  {result.id}  ({result.seconds:.2f} s)"
    if result.as_expected:
        return line
    return "\n".join([f"{line}  [expected consistent]", *(f"    {detail}" for detail in result.details())])


def repair_command(claim: ClaimText) -> str:
    """One line for a POSIX shell."""
    words = ["truncverify", "repair", claim.statement]
    names = [f"{name} = {one_line(text)}" for name, text in {**claim.define, **claim.let}.items()]
    for flag, values in (("-a", claim.assume), ("--integer", claim.integers), ("--let", names)):
        words += [word for value in values for word in (flag, value)]
    return shlex.join(map(one_line, words))


def timing_text(results: Sequence[Result], seconds: float) -> str:
    devices = " and the ".join(sorted({result.device.upper() for result in results if result.device}))
    return f"{seconds:.2f} s on the {devices}" if devices else f"{seconds:.2f} s"


def summary_text(
    results: Sequence[Result], seconds: float, problems: Sequence[str], experiments: Sequence[ExperimentResult] = ()
) -> str:
    """The counts, and then everything unexpected. ``problems`` are those that belong to no result."""
    counts = _counts_text(map(status, results))
    lines = [f"{counted(len(results), 'claim')} in {timing_text(results, seconds)}{': ' * bool(counts)}{counts}"]
    if experiments:
        outcomes = _counts_text(result.outcome for result in experiments)
        lines.append(f"{counted(len(experiments), 'experiment')} (statistical evidence, not proof): {outcomes}")
    if cut_short := [result for result in results if result.as_expected and result.message]:
        heading = "stopped early" + " or lack a lemma" * any(result.claim.text.uses for result in cut_short)
        lines += [
            f"{len(cut_short):,} {heading}:",
            *(f"  {_summary_line(result)}" for result in cut_short),
        ]
    unexpected = [_summary_line(result) for result in results if not result.as_expected]
    unexpected += [f"experiment '{each.id}': {each.outcome}; {each.trouble}" for each in experiments if each.trouble]
    unexpected += [printable(problem.partition("\n")[0]) for problem in problems]
    lines.append(f"{len(unexpected):,} not as expected:" if unexpected else "All as expected.")
    return "\n".join([*lines, *(f"  {line}" for line in unexpected)])


def _counts_text(statuses: Iterable[str]) -> str:
    return "; ".join(f"{count:,} {words}" for words, count in Counter(statuses).most_common())


def _summary_line(result: Result) -> str:
    if result.verdict is Verdict.ERROR:
        return printable(result.message.partition("\n")[0])
    expected = "" if result.as_expected else f" [expected {result.claim.expect}]"
    return f"{printable(result.claim.place or result.id)}: {brief(result)}{expected}"


class Progress:
    """A line that is redrawn on a terminal. A log gets a plain line now and then."""

    def __init__(
        self, total: int, stream: TextIO, sampling: Callable[[], tuple[int, int]] = lambda: (0, 0), noun: str = "claims"
    ) -> None:
        self._sampling, self._noun = sampling, noun
        self._total, self._stream, self._live = total, stream, stream.isatty()
        self._done = self._unexpected = 0
        self._drawn = ""
        self._start = self._logged = time.perf_counter()

    def count(self, *, as_expected: bool) -> None:
        self._done += 1
        self._unexpected += not as_expected

    def show(self) -> None:
        now = time.perf_counter()
        text = f"{self._done:,}/{self._total:,} {self._noun}, {now - self._start:.0f} s"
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
