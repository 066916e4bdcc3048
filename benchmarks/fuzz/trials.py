"""One seed's work: a claim, its near misses, and its certificate put to each of them."""

import signal
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from math import inf
from random import Random

import claims
import judge
from mutations import damaged_proof, near_miss, steps
from points import candidates

from truncverify.checker.certificate import replay
from truncverify.checker.goal import Rejected
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt
from truncverify.reading.claim import Citation, ClaimText
from truncverify.result import Result

HAS_Z3 = find_spec("z3") is not None
_OPTIONS = Options(timeout=1e6, device="cpu", cache=False)
_NEAR_MISSES, _DAMAGES, _POINTS, _BLIND_WORK = 8, 4, 60, 6_000
_LAZY_IMPORTS = ["scipy.special", "truncverify.evaluate.batch.llvm_backend", "truncverify.search.proof.prover"]
_LAZY_IMPORTS += ["truncverify.search.refutation.examples", "truncverify.search.refutation.survey"]
_AT_THE_WITNESS = {"refuted": "fails", "undefined": "undefined"}


class _OutOfTime(BaseException):
    pass


def load_libraries() -> None:
    """A time limit that fell inside an import would leave half a module."""
    for module in _LAZY_IMPORTS:
        import_module(module)


def _text(claim: dict) -> ClaimText:
    uses = tuple(Citation("lemma", _text(lemma)) for lemma in claim.get("uses", ()))
    return ClaimText(claim["statement"], tuple(claim["assume"]), integers=tuple(claim["integers"]), uses=uses)


@dataclass
class Fuzzer:
    status: Callable[[dict, dict[str, str]], str] = judge.status
    seconds: float = 0.5
    """Of CPU for each step, so that the load does not matter."""
    known: list[dict] = field(default_factory=list)
    """True claims to start from, besides the generated ones."""
    counts: Counter = field(default_factory=Counter)
    rules: Counter = field(default_factory=Counter)
    """How many of the accepted certificates use each."""
    findings: list[dict] = field(default_factory=list)
    _proofs: list[dict] = field(default_factory=list)
    _seed: int = 0
    _random: Random = field(default_factory=lambda: Random(0))

    def trial(self, seed: int) -> None:
        self._seed, self._random, claim = seed, Random(seed), None
        with self._limited({}):
            known = self.known and self._random.random() < 0.15
            claim = self._random.choice(self.known) if known else claims.generated(self._random)
        if claim is None or (result := self.decided(claim)) is None or result.verdict != "proved":
            return
        self._proofs.append(result.certificate["proof"])
        for number in range(_NEAR_MISSES):
            miss = near_miss(claim, self._random)
            self.counts["near misses"] += 1
            citing = miss | {"uses": [claim] * (number % 4 == 1)}
            outcome = self.decided(citing) if number % 2 else None
            witness = outcome.witness if outcome is not None else None
            self.transplant(miss, result.certificate, witness)
            if witness is not None:
                self.prove_blindly(citing, result.certificate["admissible_point"], witness)
            elif citing["uses"] and outcome is not None and outcome.certificate is not None:
                self.transplant(near_miss(miss, self._random), outcome.certificate, None)

    def decided(self, claim: dict) -> Result | None:
        result = None
        with self._limited(claim):
            result = decide(_text(claim), _OPTIONS)
        self.counts[str(result.verdict) if result is not None else "undecided"] += 1
        if result is not None and result.certificate is not None:
            self.audit(claim, result.certificate)
        elif result is not None and result.witness is not None:
            with self._limited(claim):
                found = self.status(claim, dict(result.witness))
                self.counts["witnesses confirmed"] += found == _AT_THE_WITNESS[result.verdict]
                if found not in ("unknown", _AT_THE_WITNESS[result.verdict]):
                    self._report(claim, f"{result.verdict}, but the judge says '{found}'", point=dict(result.witness))
        return result

    def prove_blindly(self, claim: dict, point: dict[str, str], witness: dict[str, str]) -> None:
        """The search for counterexamples comes first, and would hide a checker that accepts too much."""
        self.counts["false claims put to the prover"] += 1
        with self._limited(claim):
            if (result := ProofAttempt(_text(claim), point, inf, _BLIND_WORK).search(_BLIND_WORK)) is not None:
                self._report(claim, "proved and refuted", point=witness, certificate=result.certificate)

    def transplant(self, claim: dict, certificate: dict, witness: dict[str, str] | None) -> None:
        proof = certificate["proof"]
        for each in [proof, *(damaged_proof(proof, self._proofs, self._random) for _ in range(_DAMAGES))]:
            forged, accepted = certificate | {"claim": certificate["claim"] | claim, "proof": each}, False
            self.counts["mutated certificates"] += 1
            with self._limited(claim, certificate=forged):
                replay(forged)
                accepted = True
            if accepted:
                self.counts["mutated certificates accepted"] += 1
                if witness is not None:
                    self._report(claim, "proved and refuted", point=witness, certificate=forged)
                return self.audit(claim, forged)

    def audit(self, claim: dict, certificate: dict) -> None:
        """Look for a point that an accepted certificate denies."""
        verdict = certificate["verdict"]
        self.rules.update({step["rule"] for step in steps(certificate["proof"])})
        denied = ("fails", "undefined") if verdict == "proved" else ("fails", "undefined", "holds")
        with self._limited(claim):
            if verdict == "proved" and self.status(claim, point := certificate["admissible_point"]) == "inadmissible":
                return self._report(claim, "its admissible point is not", point=point, certificate=certificate)
            drawn = islice(candidates(claim, self._random), _POINTS)
            for point in {str(sorted(each.items())): each for each in drawn}.values():
                if (found := self.status(claim, point)) in denied:
                    summary = f"{verdict}, but the judge says '{found}'"
                    return self._report(claim, summary, point=point, certificate=certificate)
                self.counts["points at which a proved claim holds"] += found == "holds"
        if HAS_Z3:
            from polynomials import has_point

            answer = has_point(claim, failing=verdict == "proved")
            self.counts["certificates confirmed by Z3"] += answer is False
            if answer:
                self._report(claim, f"{verdict}, but Z3 finds a point", certificate=certificate)

    def _report(self, claim: dict, summary: str, **details: object) -> None:
        self.findings.append({"seed": self._seed, "finding": summary, "claim": claim, **details})

    @contextmanager
    def _limited(self, claim: dict, **details: object) -> Iterator[None]:
        """Runs a block until it ends, its certificate is rejected, or its time is up. An exception is a finding."""

        def stop(*_: object) -> None:
            raise _OutOfTime

        signal.signal(signal.SIGPROF, stop)
        try:
            signal.setitimer(signal.ITIMER_PROF, self.seconds, self.seconds)
            try:
                yield
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (_OutOfTime, Rejected):
            pass
        except Exception as error:
            # An interruption inside one of Arb's callbacks comes out as another exception.
            if isinstance(error.__cause__, _OutOfTime):
                return
            self._report(claim, f"fault: {error!r}", traceback=traceback.format_exc(), **details)
