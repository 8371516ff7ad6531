from multiprocessing import get_context

from anaphor.pipelines.runtimes.locks import ProcessLock


def test_a_fork_does_not_wait_for_its_parents_lock():
    lock = ProcessLock()
    child = get_context("fork").Process(target=lock.__enter__, daemon=True)
    with lock:
        child.start()
        child.join(timeout=30)
    assert child.exitcode == 0
