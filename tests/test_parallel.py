import os
import threading

import pytest

from rarestack import UserError
from rarestack.core import parallel
from rarestack.core.parallel import compute_on, run_here, run_in_processes


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 4)


def test_a_fifth_fold_does_not_wait_for_a_fourth_core(four_cores):
    together = threading.Barrier(5, timeout=30)
    assert set(run_here(together.wait, [()] * 5)) == set(range(5))


def test_a_limit_on_threads_is_kept_and_results_keep_their_order(four_cores):
    with compute_on(threads=2):
        found = run_here(lambda n: (n, threading.get_ident()), [(n,) for n in range(5)])
    assert [n for n, _ in found] == [0, 1, 2, 3, 4]
    assert len({thread for _, thread in found}) <= 2


def test_a_refusal_in_another_process_arrives_as_it_is():
    def refuse():
        raise UserError(f"Too few events, says {os.getpid()}.")

    with compute_on(threads=2), pytest.raises(UserError, match="Too few events") as refusal:
        run_in_processes(refuse, [(), ()], "Refusing")
    assert str(refusal.value) != f"Too few events, says {os.getpid()}."
