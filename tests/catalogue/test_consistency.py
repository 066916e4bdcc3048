"""The catalogue is complete, and its labels agree with one another."""

import re
from collections import Counter

import pytest

from proofs_checks import FOLDERS, experiments
from truncverify.checker.witness import examine
from truncverify.expression.build import build
from truncverify.expression.syntax import parse
from truncverify.reading.citations import cited_claims
from truncverify.reading.claim_file import read_claim_files

SECTIONS = {folder.name: read_claim_files([folder]) for folder in FOLDERS}
FILES = [file for files in SECTIONS.values() for file in files]
CLAIMS = {claim.id: claim for file in FILES for claim in file.claims}
FALSE = [claim for claim in CLAIMS.values() if claim.expect == "false"]


def _claims(folder):
    return [claim for file in SECTIONS[folder] for claim in file.claims]


def _prose():
    """Every text that the report shows, with its place."""
    for claim in CLAIMS.values():
        yield from ((claim.id, text) for text in (claim.title, claim.source, claim.note))
    for folder, files in SECTIONS.items():
        yield from ((file.path.name, file.title) for file in files)
        yield folder, files[0].paper.note
        for result in files[0].paper.results:
            yield from ((result.id, text) for text in (result.title, result.summary, result.note))


def test_no_claim_is_lost():
    main = {folder: sum("auxiliary" not in claim.tags for claim in _claims(folder)) for folder in SECTIONS}
    assert main == {"truncated_samples": 137, "truncated_losses": 148}
    assert len(CLAIMS) == 285 + 54
    assert len(FALSE) == 43


def test_every_claim_can_be_read():
    for claim in CLAIMS.values():
        assert claim.error is None
        assert claim.text.problem.variables, claim.id
        assert claim.expect in ("true", "unrefuted", "false"), claim.id


def test_auxiliary_claims_are_ours_and_serve_a_result():
    cited = {each.id for claim in CLAIMS.values() for each in cited_claims(claim.text)}
    for claim in (claim for claim in CLAIMS.values() if "auxiliary" in claim.tags):
        assert (claim.origin, claim.expect) == ("addition", "true"), claim.id
        assert claim.id in cited or claim.states, claim.id
    assert {CLAIMS[name].expect for name in cited} == {"true"}


def test_every_claim_has_a_title_a_place_and_one_role():
    for claim in CLAIMS.values():
        assert claim.title, claim.id
        assert claim.source, claim.id
        assert bool(claim.states) != bool(claim.supports), claim.id


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.path.stem)
def test_titles_tell_the_claims_of_a_section_apart(file):
    assert file.title
    assert [title for title, count in Counter(claim.title for claim in file.claims).items() if count > 1] == []


@pytest.mark.parametrize("folder", SECTIONS)
def test_every_result_is_described_and_has_claims_or_experiments(folder):
    paper = SECTIONS[folder][0].paper
    assert all(file.paper == paper for file in SECTIONS[folder])
    assert all((paper.authors, paper.venue, paper.note))
    assert all(result.summary and result.source and result.note for result in paper.results)
    served = {claim.states or claim.supports for claim in _claims(folder)}
    served |= {experiment.result for experiment in experiments()[SECTIONS[folder][0].path.parent]}
    assert sorted(result.id for result in paper.results) == sorted(served)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.path.stem)
def test_every_definition_of_a_section_is_used(file):
    used = {entry.name for claim in file.claims for entry in claim.text.definitions}
    own = file.claims[0].text.define.keys() - file.paper.define.keys()
    assert {parse(head).text for head in own} <= used


@pytest.mark.parametrize("claim", FALSE, ids=lambda claim: claim.id)
def test_a_false_claim_is_explained_and_mended(claim):
    assert claim.finding
    assert claim.note
    repair = CLAIMS[claim.repair]
    assert repair.expect != "false"
    assert (repair.states, repair.supports) == (claim.states, claim.supports)


@pytest.mark.parametrize("claim", FALSE, ids=lambda claim: claim.id)
def test_a_witness_refutes_its_claim(claim):
    problem = claim.text.problem
    assert sorted(claim.witness) == list(problem.variables)
    assert examine(problem, {name: build(text) for name, text in claim.witness.items()}).status == "fails"


def test_only_false_claims_carry_findings():
    assert [claim for claim in CLAIMS.values() if claim.finding or claim.repair or claim.witness] == FALSE


def test_our_additions_are_never_blamed_on_the_authors():
    for claim in FALSE:
        assert (claim.origin == "addition") == (claim.finding == "our-addition"), claim.id


def test_mathematics_in_prose_can_be_typeset():
    for place, text in _prose():
        assert text.count("`") % 2 == 0, place
        pieces = text.split("`")
        for formula in pieces[1::2]:
            parse(formula)
        assert not re.search(r"[*<>=]", "".join(pieces[::2])), f"{place}: mathematics outside backticks"


def test_prose_names_no_claim_by_its_id():
    assert [place for place, text in _prose() if any(name in text for name in CLAIMS)] == []
