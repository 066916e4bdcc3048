"""Prints a run's results in order, with progress."""

from __future__ import annotations

import sys
from collections.abc import Callable

from truncverify.cli.exits import complain
from truncverify.engine.run import Outcome, Run
from truncverify.errors import InternalError
from truncverify.report import terminal
from truncverify.result import Result
from truncverify.solvers.experiment import ExperimentResult


class Display:
    """Prints each result as soon as those before it in the file have been printed."""

    def __init__(
        self, run: Run, line: Callable[[Result], str], experiment_line: Callable[[ExperimentResult], str] = str
    ) -> None:
        self._run, self._line, self._experiment_line, self._printed = run, line, experiment_line, 0
        noun = "claims" if len(run.tasks) == len(run.claims) else "claims and experiments"
        self._progress = terminal.Progress(len(run.tasks), sys.stderr, run.sampling, noun)

    def follow(self) -> bool:
        """Execute the run. False if Ctrl-C cut it short."""
        try:
            self._run.execute(self._on_finished, self._progress.show)
        except KeyboardInterrupt:
            for index in sorted(self._run.outcomes)[self._printed :]:
                self._print(self._run.outcomes[index])
            return False
        finally:
            self._progress.clear()
        return True

    def _on_finished(self, outcome: Outcome) -> None:
        self._progress.count(as_expected=not isinstance(outcome, InternalError) and outcome.as_expected)
        while self._printed in self._run.outcomes:
            # Counted first, so that Ctrl-C in between cannot print it twice.
            self._printed += 1
            self._print(self._run.outcomes[self._printed - 1])
        self._progress.show()

    def _print(self, outcome: Outcome) -> None:
        self._progress.clear()
        if isinstance(outcome, InternalError):
            return complain(outcome)
        sys.stdout.write(
            (self._line(outcome) if isinstance(outcome, Result) else self._experiment_line(outcome)) + "\n"
        )
