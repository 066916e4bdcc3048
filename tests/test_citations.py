"""Claims that cite other claims, from the file to the certificate."""

import json
import pickle

import pytest

import truncverify as tv
from tests.checker.scenes import accepted, claim, search
from truncverify.checker.certificate import make_certificate
from truncverify.checker.proof import first_goal
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.errors import InputError
from truncverify.reading.citations import MAX_DEPTH, cited_claims
from truncverify.reading.claim import Citation, ClaimText
from truncverify.reading.claim_file import read_claim_files
from truncverify.search.proof.citing_prover import CitingProver

LOG = {"id": "log", "statement": "log(t) <= t - 1", "assume": ["t > 0"]}
ENTROPY = {"id": "entropy", "statement": "x*log(x/y) >= x - y", "assume": ["x > 0", "y > 0"]}
MASS = claim("normal_cdf(x) - normal_cdf(r) < (x - r)/2", "r < x")


def write(path, *claims, top=""):
    tables = ("[[claim]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in c.items()) for c in claims)
    path.write_text("\n".join([top, *tables]))
    return path


def read(path, *claims, top=""):
    [file] = read_claim_files([write(path / "a.toml", *claims, top=top)])
    return file.claims


def citing(text, *lemmas, **values):
    uses = tuple(Citation(f"lemma{index}", lemma, values) for index, lemma in enumerate(lemmas))
    return ClaimText(text.statement, text.assume, integers=text.integers, uses=uses)


def prover_of(text, budget=60_000):
    return CitingProver(text, first_goal(text.problem), budget)


def verdict(text):
    return decide(text, Options(timeout=2, cache=False))


def test_values_may_have_commas_and_the_citing_claims_names(tmp_path):
    uses = ["log with t = max(q, q)", "log with t=q"]
    *_, last = read(tmp_path, LOG, ENTROPY | {"uses": uses}, top='[define]\nq = "y/x"')
    assert [each.values for each in last.text.uses] == [{"t": "max(q, q)"}, {"t": "q"}]
    assert [each.id for each in cited_claims(pickle.loads(pickle.dumps(last.text)))] == ["log"]
    result = verdict(last.text)
    assert "the cited claim 'log' (1 + log(t) <= t, with t = y/x)" in str(result)
    assert result.certificate["claim"]["define"] == {}


def test_a_claim_is_checked_alone_with_a_lemma_from_another_file(tmp_path):
    (tmp_path / "base").mkdir()
    write(tmp_path / "base" / "b.toml", LOG, {"id": "back", "statement": "1 > 0"}, top='lemma_files = "../a.toml"')
    file = write(
        tmp_path / "a.toml", ENTROPY | {"uses": "log"}, {"statement": "0 > 1"}, top='lemma_files = "base/b.toml"'
    )
    [result] = tv.verify(file, only="entropy", cache=False, jobs=1)
    assert '"label": "log"' in json.dumps(result.certificate)
    assert accepted(json.loads(json.dumps(result.certificate)))


@pytest.mark.parametrize(
    ("uses", "cause"),
    [
        ("lgo", "no claim has the id 'lgo'; did you mean 'log'?"),
        ("elsewhere", "list the file that has it in 'lemma_files'"),
        ("entropy", "the citations go in a circle: 'entropy' uses 'entropy'"),
        ("back", "the citations go in a circle: 'entropy' uses 'back' uses 'entropy'"),
        ("broken", "the claim 'broken' cannot be read"),
        ("log with", "after 'with', give values"),
        ("log with y/x", "after 'with', give values"),
        ("log with t = x, t = y", "'t' is given two values"),
    ],
)
def test_a_citation_that_cannot_be_followed_is_the_claims_error(tmp_path, uses, cause):
    others = [LOG, {"id": "back", "statement": "1 > 0", "uses": "entropy"}, {"id": "broken"}]
    first, lemma, *_ = read(tmp_path, ENTROPY | {"uses": uses}, *others)
    assert "a.toml:2, claim 'entropy', uses: " in str(first.error)
    assert cause in str(first.error)
    assert lemma.error is None


@pytest.mark.parametrize(
    ("lemma", "values", "cause"),
    [
        (MASS, {"t": "1"}, "'t' is not a variable of that claim"),
        (MASS, {"x + 1": "1"}, "is not a variable of that claim"),
        (MASS, {"x": "z"}, "'z' is not a variable of the claim that cites it"),
        (MASS, {"x": "y +"}, "the value of 'x'"),
        (claim("x >"), {}, "statement"),
    ],
)
def test_bad_values_are_an_error_even_in_a_false_claim(lemma, values, cause):
    result = verdict(citing(claim("y > 0"), lemma, **values))
    assert result.verdict == "error"
    assert result.message.startswith("uses 'lemma0'")
    assert cause in result.message


@pytest.mark.parametrize(
    ("name", "cause"), [("none.toml", "cannot read"), (".", "cannot read"), ("\0", "not a file's")]
)
def test_a_lemma_file_that_cannot_be_read_is_the_files_error(tmp_path, name, cause):
    with pytest.raises(InputError, match=rf"a\.toml, lemma_files.*{cause}"):
        read(tmp_path, LOG, top=f"lemma_files = [{json.dumps(name)}]")


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_has_a_limit_and_shared_links_are_read_once(tmp_path, order):
    links = [{"id": f"c{n}", "statement": "1 > 0", "uses": [f"c{n - 1}"] * 2 * (n > 0)} for n in range(200)]
    claims = read(tmp_path, *links[::order])[::order]
    assert [each.error is None for each in claims] == [n <= MAX_DEPTH for n in range(200)]
    assert len(cited_claims(claims[MAX_DEPTH].text)) == MAX_DEPTH


def test_a_false_lemma_gives_no_help_and_is_named():
    wrong = claim("exp(x) >= 1 + 2*x")
    assert verdict(citing(wrong, wrong)).verdict == "refuted"
    assert prover_of(citing(wrong, wrong)).search(60_000) is None
    result = verdict(citing(claim("exp(x) >= 1 + x"), wrong))
    assert (result.verdict, result.message) == ("proved", "the cited claim 'lemma0' was not proved here")


@pytest.mark.parametrize(
    ("text", "lemma", "point"),
    [
        (claim("x*log(x/y) >= x - y", "x > 0", "y > 0"), claim("log(t) <= t - 1", "t > 0"), {"x": "1", "y": "1"}),
        (claim("exp(a - 2*b) + 2*b > a"), claim("exp(t) >= 1 + t"), {"a": "0", "b": "0"}),
        (claim("normal_cdf(m - a) - normal_cdf(m - b) <= b - a", "a <= b"), MASS, dict.fromkeys("abm", "0")),
        (claim("a**2 + b**2 + exp(a) >= a*b"), claim("x**2 + y**2 >= x*y"), {"a": "0", "b": "0"}),
        (claim("n**2 + 1 > n", integers="n"), claim("k**2 >= k", integers="k"), {"n": "0"}),
        (claim("x - atan(x) < x**3/3", "x > 0"), claim("x - atan(x) < x**3/3 if x > 0 else x <= 0"), {"x": "1"}),
    ],
)
def test_a_lemma_is_matched_with_the_goal(text, lemma, point):
    data = json.dumps(make_certificate(text, prover_of(citing(text, lemma)).search(60_000), point))
    assert '"instance"' in data
    assert accepted(json.loads(data))


def test_a_lemma_is_proved_once_and_pauses_change_nothing():
    text = claim("normal_cdf(t) - normal_cdf(-t) < t", "t > 0")
    once, twice, paused = (prover_of(citing(text, *[MASS] * count)) for count in (1, 2, 1))
    proof = once.search(60_000)
    assert twice.search(60_000)
    assert twice.work < once.work + 1000
    assert next(filter(None, map(paused.search, range(100, 60_000, 100)))) == proof


def steps(step):
    return [step, *(each for inner in step.get("then", []) for each in steps(inner))]


def test_a_lemma_that_is_used_twice_is_proved_once_in_the_certificate():
    text = claim("log(x) <= x - 1 and log(y) <= y - 1", "x > 0", "y > 0")
    proof = prover_of(citing(text, claim("log(t) <= t - 1", "t > 0"))).search(60_000)
    data = make_certificate(text, proof, {"x": "1", "y": "1"})
    first, second = (step for step in steps(data["proof"]) if step["rule"] == "instance")
    assert ("then" in first, "then" in second) == (True, False)
    assert accepted(data)
    second["then"] = first.pop("then")
    assert not accepted(data)


def test_a_lemma_cannot_cite_itself_in_a_certificate():
    step = {"rule": "instance", "label": "", "facts": [], "integers": [], "fact": ["x", ">"], "values": []}
    data = make_certificate(claim("x > 0"), search(claim("x**2 >= 0"), 1000), {"x": "1"})
    data["proof"]["then"] = [step | {"then": [step]}]
    assert not accepted(data)


def test_a_claim_that_follows_by_algebra_is_proved_with_its_functions_forgotten():
    lemmas = claim("sin(x) <= x", "x >= 0"), claim("0 <= atan(x) <= x", "x >= 0")
    result = verdict(citing(claim("sin(t)*atan(t) <= t**2", "t >= 0"), *lemmas, x="t"))
    assert "the algebra of these facts" in str(result)
    assert "the cited claim 'lemma0'" in str(result)


def test_a_lemma_is_used_backwards():
    lemma = claim("x + atan(x) > y", "x + atan(x)/2 > y", "x > 0")
    result = verdict(citing(claim("x + atan(x)/2 <= y", "x + atan(x) <= y", "x > 0"), lemma))
    assert '"instance"' in json.dumps(result.certificate)


def test_without_citations_the_search_is_the_plain_one():
    assert prover_of(MASS).search(60_000) == search(MASS, 60_000)


def test_check_takes_results_and_nothing_else():
    lemma = tv.check(LOG["statement"], "t > 0")
    for uses in (lemma, (lemma, {"t": "y/x"}), [lemma, lemma]):
        assert "the cited claim" in str(tv.check(ENTROPY["statement"], ENTROPY["assume"], uses=uses, cache=False))
    with pytest.raises(InputError, match="uses: expected the result of a check"):
        tv.check("x**2 >= 0", uses="log")
