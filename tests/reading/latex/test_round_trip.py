"""What the printer writes, the reader takes back as the very same graph, up to names that are typeset alike."""

from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from truncverify.expression.graph import walk
from truncverify.reading.claim import ClaimText
from truncverify.reading.claim_file import read_claim_files
from truncverify.reading.latex.printing import claim_latex
from truncverify.reading.latex.reader import read_latex
from truncverify.reading.latex.symbols import look

ROOT = Path(__file__).parents[3]


def outline(text):
    problem = text.problem
    shapes = {}
    for expr in walk(problem.statement, *problem.assumptions):
        value = look(expr.value.rstrip("'_")) if expr.op == "variable" else expr.value
        shapes[expr] = hash((expr.op, str(value), *(shapes[arg] for arg in expr.args)))
    parts = [shapes[part] for part in (problem.statement, *problem.assumptions)]
    return parts, sorted(map(look, problem.integers)), len(problem.variables)


def survives(text):
    return outline(read_latex(ClaimText(claim_latex(text)))[0]) == outline(text)


def test_every_catalogue_claim_survives():
    files = read_claim_files([ROOT / "proofs_checks", *ROOT.glob("benchmarks/claims/[lt]*.toml")])
    claims = [claim for file in files for claim in file.claims]
    assert len(claims) > 400
    assert [claim.id for claim in claims if not survives(claim.text)] == []


def filled(template, *parts):
    return st.tuples(*parts).map(lambda texts: template.format(*texts))


NAMES = "x y d f i T E e pi sigma Phi Delta alpha1 x_hat c_prime w_star eps epsilon noise dx 2 0.5 1e-3"
values = st.recursive(
    st.sampled_from(NAMES.split()),
    lambda value: st.one_of(
        filled("{} {} {}", value, st.sampled_from(["+", "-", "*", "*", "/", "**"]), value),
        filled("{}({})", st.sampled_from(["", "", "-", "exp", "log", "abs", "sqrt", "factorial", "sigmoid"]), value),
        filled("{}({})", st.sampled_from(["normal_cdf", "normal_pdf", "gamma", "log2", "erf"]), value),
        filled("{}**(({})/{})", value, value, value),
        filled("min({}, {})", value, value),
        filled("({} if {} < {} else 1)", value, value, value),
        filled("diff(x*({}), x)", value),
        filled("integral({}, y, 0, {})", value, value),
    ),
    max_leaves=8,
)
relations = st.sampled_from(["<", "<=", ">", "==", "!="])
conditions = st.recursive(
    filled("x + {} {} {}", values, relations, values)
    | filled("y + {} {} y {} {}", values, relations, relations, values),
    lambda part: filled("({}) {} ({})", part, st.sampled_from(["and", "or"]), part) | filled("not ({})", part),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=100, phases=[Phase.generate])
@given(conditions, st.lists(conditions, max_size=2))
def test_random_claims_survive(statement, assumptions):
    assert survives(ClaimText(statement, tuple(assumptions)))
