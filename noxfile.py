"""The project's tasks. Arguments after ``--`` go to the session's main command."""

import os
import shutil
import tomllib
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests", "verify"]
nox.options.reuse_existing_virtualenvs = True
# Where uv is installed nox would prefer it, and its environments have no pip for the wheel session.
nox.options.default_venv_backend = "virtualenv"

ROOT = Path(__file__).parent


def install_project(session: nox.Session, *extras: str) -> None:
    """An editable install follows the source, so it is repeated only when the requirements change."""
    wanted = f"{ROOT} {extras}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    stamp = Path(session.create_tmp()).with_name("installed.txt")
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        session.install("-e", f".[{','.join(extras)}]" if extras else ".")
        stamp.write_text(wanted, encoding="utf-8")


@nox.session
def verify(session: nox.Session) -> None:
    """Check both papers, run their experiments and write reports/index.html."""
    install_project(session)
    # Twice the usual limit, since the longest proofs take 4 s and a CI machine can be several times slower.
    session.run("truncverify", "verify", "--report", "reports", "--timeout", "20", *session.posargs)


@nox.session
def networks(session: nox.Session) -> None:
    """Train the networks of D.2 and D.3, and write reports/networks/index.html. ``-- --cifar10 FOLDER`` uses CIFAR."""
    install_project(session, "networks")
    session.run("python", "-m", "proofs_checks.truncated_samples.networks", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests. TRUNCVERIFY_TEST_EXTRAS names more extras, whose tests are skipped without them."""
    install_project(session, "test", *os.environ.get("TRUNCVERIFY_TEST_EXTRAS", "").replace(",", " ").split())
    session.run("pytest", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the layers."""
    install_project(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def gpu(session: nox.Session) -> None:
    """Run the tests that need a card. TRUNCVERIFY_CUDA=13 selects CuPy for CUDA 13."""
    if shutil.which("nvidia-smi") is None:
        session.error("this session needs an NVIDIA card, and no driver is installed (nvidia-smi is missing)")
    install_project(session, "test", "torch", f"cuda{os.environ.get('TRUNCVERIFY_CUDA', '12')}")
    # Without a working card the tests would be skipped, and the session would pass.
    session.run("truncverify", "verify", "--device", "gpu", "--only", sample_id(), "--json")
    session.run("pytest", "-m", "gpu", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time batches beside NumPy, JAX, numexpr, numba, SciPy and mpmath. ``-- gpu`` does so on a card."""
    cuda = os.environ.get("TRUNCVERIFY_CUDA", "12")
    install_project(session, "bench", *([f"cuda{cuda}"] if "gpu" in session.posargs else []))
    if "gpu" in session.posargs:
        session.install(f"jax[cuda{cuda}]")
    session.run("python", "benchmarks/batch", *session.posargs)


@nox.session
def bench_solvers(session: nox.Session) -> None:
    """Time SGD beside scikit-learn, and the fits beside statsmodels."""
    install_project(session, "bench")
    session.run("python", "benchmarks/solvers.py")


@nox.session
def bench_provers(session: nox.Session) -> None:
    """Set verdicts and times beside Z3, Coq Interval and Codac. Coq Interval comes from the system's packages."""
    install_project(session, "provers")
    session.run("python", "benchmarks/provers", *session.posargs)


@nox.session
def bench_torch(session: nox.Session) -> None:
    """Time the exact losses beside the listings' estimators."""
    install_project(session, "torch")
    session.run("python", "benchmarks/torch_losses.py")


@nox.session
def bench_report(session: nox.Session) -> None:
    """Measure the size of the report that ``verify`` wrote, and the time that Chromium takes to open it."""
    install_project(session, "browser")
    session.run("python", "benchmarks/report.py", *session.posargs)


@nox.session
def fuzz(session: nox.Session) -> None:
    """Hunt for wrong verdicts, for a minute of CPU or for ``-- --minutes N``."""
    install_project(session, "test")
    session.run("python", "benchmarks/fuzz", *session.posargs)


@nox.session(reuse_venv=False)
def wheel(session: nox.Session) -> None:
    """Install from a built wheel and from a git URL (the last commit), and use each in another folder."""
    scratch = Path(session.create_tmp()).resolve()
    session.run("python", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", str(scratch), ".", silent=True)
    sources = {"wheel": str(next(scratch.glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}
    for name, source in sources.items():
        session.install(source)
        folder = scratch / name
        folder.mkdir()
        with session.chdir(folder):
            session.run("truncverify", "verify", "--report", "out", "--only", sample_id())
        if sample_id() not in (folder / "out/index.html").read_text(encoding="utf-8"):
            session.error(f"the report of the install from {name} does not show the claim")
        session.run("python", "-m", "pip", "uninstall", "--yes", "truncverify", silent=True)


def sample_id() -> str:
    """The first claim of the catalogue."""
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(ROOT.glob("proofs_checks/*/*.toml")))
    return next(claim["id"] for file in files for claim in file.get("claim", ()))
