import pytest

from tests.simulation import experiments, series
from tests.simulation.run import stage

# A change to the order of calls moves the first catch, so each search may go on from its seed.
CAUGHT_AT = {"transaction": 9, "not-after limit": 1, "carry-over": 92}


@pytest.fixture
def stack():
    with stage() as stack:
        yield stack


def test_no_date_goes_out_twice_or_in_an_old_version_and_none_is_lost(stack):
    tally, violations = experiments.total(series.SeriesRun(stack, n).play() for n in range(12))
    assert violations == []
    assert tally["outcome published"] > 50
    assert tally["edit accepted"] and tally["pause accepted"] and tally["dates after the storm"]


@pytest.mark.parametrize("safeguard", series.SAFEGUARDS)
def test_removing_a_safeguard_is_caught(stack, safeguard):
    first = CAUGHT_AT[safeguard]
    seed = series.first_catch(stack, safeguard, range(first, first + 200))
    assert seed is not None
    assert series.SeriesRun(stack, seed).play().judge.violations == []
