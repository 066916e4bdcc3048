"""The ``truncverify`` command."""

from __future__ import annotations

import io
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from enum import IntEnum

from truncverify import api
from truncverify.arguments import parse_arguments
from truncverify.engine.options import Options
from truncverify.engine.run import Outcome, Run
from truncverify.errors import InputError, InternalError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.report import json_lines, terminal
from truncverify.result import Result, Verdict
from truncverify.solvers import findings
from truncverify.solvers.experiment import ExperimentResult


class Exit(IntEnum):
    AS_EXPECTED = 0
    CONTRADICTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141


_EXPERIMENT_EXITS = {
    findings.Outcome.CONSISTENT: Exit.AS_EXPECTED,
    findings.Outcome.CONTRADICTED: Exit.CONTRADICTED,
    findings.Outcome.INCONCLUSIVE: Exit.UNDECIDED,
}


def main(words: Sequence[str] | None = None) -> int:
    # A stream that was closed at the start is None.
    sys.stdout, sys.stderr = (stream or io.StringIO() for stream in (sys.stdout, sys.stderr))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run_command(parse_arguments(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except OSError as error:
        closed = isinstance(error, BrokenPipeError)
        if not closed:
            _complain(error)
        # Python flushes again on its way out, and would complain.
        sys.stdout = sys.stderr = io.StringIO()
        return Exit.CLOSED_PIPE if closed else Exit.BAD_INPUT
    except Exception as error:
        from traceback import format_exc

        _complain(error if isinstance(error, InternalError) else InternalError(format_exc()))
        return Exit.INTERNAL_ERROR


def _run_command(arguments: Namespace) -> Exit:
    try:
        given = vars(arguments)
        options = Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})
        commands = {"check": _check, "verify": _verify, "replay": _replay, "bound": _bound, "repair": _repair}
        return commands[arguments.command](arguments, options)
    except InputError as error:
        return _refuse(error, arguments)


def _claim_text(statement: str, arguments: Namespace) -> ClaimText:
    let = dict(arguments.let)
    if len(let) < len(arguments.let):
        raise InputError("a name is given twice", place="let")
    return ClaimText(statement, tuple(arguments.assume), let, integers=tuple(arguments.integer))


def _bound(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.questions import find_bracket

    text = _claim_text(arguments.sup if arguments.inf is None else arguments.inf, arguments)
    bracket = find_bracket("sup" if arguments.inf is None else "inf", text, arguments.tolerance, options)
    print(json_lines.bracket_line(bracket) if arguments.json else bracket)
    exits = {"bracketed": Exit.AS_EXPECTED, "unbounded": Exit.AS_EXPECTED, "unfinished": Exit.UNDECIDED}
    return exits.get(bracket.status, Exit.CONTRADICTED)


def _repair(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.questions import find_repairs

    repairs = find_repairs(_claim_text(arguments.statement, arguments), options)
    print(json_lines.repairs_line(repairs) if arguments.json else repairs)
    return Exit.AS_EXPECTED if repairs.suggestions or repairs.result.verdict is Verdict.PROVED else Exit.UNDECIDED


def _check(arguments: Namespace, options: Options) -> Exit:
    run = Run([Claim(_claim_text(arguments.statement, arguments))], options)
    progress = terminal.Progress(1, sys.stderr, run.sampling)
    certificates = api.output_folder(arguments.certificates, "certificates")
    try:
        run.execute(on_waiting=progress.show)
    finally:
        progress.clear()
    failures = api.save_certificates((), run, certificates)
    run.raise_faults()
    [result] = run.results
    if result.verdict is Verdict.ERROR:
        _complain(result.message)
    if arguments.json:
        print(json_lines.result_line(result))
    elif result.verdict is not Verdict.ERROR:
        tested = f", {result.evidence.points:,} samples" if options.samples and result.evidence else ""
        print(f"{result}\n  {terminal.timing_text([result], result.seconds)}{tested}")
    return _lowest([_exit_for(result), *(_refuse(error, arguments) for error in failures)])


def _verify(arguments: Namespace, options: Options) -> Exit:
    from truncverify.reading.claim_file import read_claim_files

    start = time.perf_counter()
    refusals: list[InputError] = []
    files = read_claim_files(api.claim_paths(arguments.files), refusals.append)
    for error in refusals:
        _refuse(error, arguments)
    if refusals and not files:
        return Exit.BAD_INPUT
    claims, experiments = api.select(files, arguments.only, options, papers=not arguments.files)
    run = Run(claims, options, experiments=experiments)
    folder = api.output_folder(arguments.report, "report")
    certificates = api.output_folder(arguments.certificates, "certificates")

    def line(result: Result) -> str:
        if result.verdict is Verdict.ERROR:
            _complain(result.message)
        return json_lines.result_line(result) if arguments.json else terminal.claim_text(result, proof=arguments.proof)

    experiment_line = json_lines.experiment_line if arguments.json else terminal.experiment_text
    finished = _Display(run, line, experiment_line).follow()
    failures = api.save_certificates(files, run, certificates)
    exits = [*map(_exit_for, run.results), *(Exit.BAD_INPUT for _ in refusals)]
    exits += [_EXPERIMENT_EXITS[result.outcome] for result in run.experiment_results]
    exits += [_refuse(error, arguments) for error in failures]

    prose = sys.stderr if arguments.json else sys.stdout
    problems = [str(problem) for problem in (*refusals, *failures, *run.faults)]
    if not finished:
        problems.append(f"interrupted with {len(run.tasks) - len(run.outcomes):,} left to check")
    seconds = time.perf_counter() - start
    print("\n" + terminal.summary_text(run.results, seconds, problems, run.experiment_results), file=prose)
    if folder is not None and (run.faults or not finished):
        _complain("the run is incomplete, so no report was written")
    elif folder is not None:
        try:
            print(terminal.message_text(f"Report: {api.save_report(files, run, folder, refusals)}"), file=prose)
        except InputError as error:
            exits.append(_refuse(error, arguments))
    return _exit_for_run(run, exits, finished=finished)


def _replay(arguments: Namespace, options: Options) -> Exit:
    from truncverify.engine.replays import as_replay, certificate_files, read_certificate, replay_run

    certificates, exits = [], []
    for word in arguments.files:
        for path in certificate_files(api.as_path(word, "certificate")):
            try:
                certificates.append((str(path), read_certificate(path)))
            except InputError as error:
                exits.append(_refuse(error, arguments))

    def line(result: Result) -> str:
        replay = as_replay(result)
        return (json_lines.replay_line if arguments.json else type(replay).text)(replay, proof=arguments.proof)

    run = replay_run(certificates, options)
    finished = _Display(run, line).follow()
    replays = [as_replay(result) for result in run.results]
    exits += [Exit.CONTRADICTED if each.verdict == "rejected" else Exit.UNDECIDED for each in replays if not each]
    if (given := len(certificates) + exits.count(Exit.BAD_INPUT)) > 1:
        print(
            f"\n{sum(map(bool, replays)):,} of {given:,} accepted.", file=sys.stderr if arguments.json else sys.stdout
        )
    return _exit_for_run(run, exits, finished=finished)


class _Display:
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
            return _complain(outcome)
        sys.stdout.write(
            (self._line(outcome) if isinstance(outcome, Result) else self._experiment_line(outcome)) + "\n"
        )


def _complain(message: object) -> None:
    print(f"truncverify: {terminal.message_text(message)}", file=sys.stderr)


def _refuse(error: InputError, arguments: Namespace) -> Exit:
    _complain(error)
    if arguments.json:
        print(json_lines.error_line(error))
    return Exit.BAD_INPUT


def _exit_for(result: Result) -> Exit:
    if result.as_expected:
        return Exit.AS_EXPECTED
    return {Verdict.ERROR: Exit.BAD_INPUT, Verdict.UNDECIDED: Exit.UNDECIDED}.get(result.verdict, Exit.CONTRADICTED)


def _exit_for_run(run: Run, exits: Iterable[Exit], *, finished: bool) -> Exit:
    return Exit.INTERNAL_ERROR if run.faults else _lowest(exits) if finished else Exit.INTERRUPTED


def _lowest(exits: Iterable[Exit]) -> Exit:
    return min(filter(None, exits), default=Exit.AS_EXPECTED)
