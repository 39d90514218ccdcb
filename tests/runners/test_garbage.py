import gc

import pytest

from runners.garbage import collecting_seldom


@pytest.mark.parametrize(("callers", "within"), [(700, 50_000), (0, 0), (90_000, 90_000)])
def test_a_callers_own_setting_is_never_tightened_and_comes_back(request, callers, within):
    before = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*before))
    gc.set_threshold(callers)
    with collecting_seldom():
        assert gc.get_threshold()[0] == within
    assert gc.get_threshold() == (callers, *before[1:])
