import threading

from threadpoolctl import threadpool_info, threadpool_limits

from regwidgets.solvers.numerics.blas_threads import one_blas_thread


def blas_threads():
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {pool["filepath"]: pool["num_threads"] for pool in pools}


def test_the_users_limit_comes_back_when_threads_leave_in_another_order():
    entered, may_leave = threading.Event(), threading.Event()

    @one_blas_thread()
    def solve():
        entered.set()
        may_leave.wait()

    other = threading.Thread(target=solve)
    with threadpool_limits(2, "blas"):
        before = blas_threads()  # not all 2: cvxpy may have loaded a BLAS that has no threads
        with one_blas_thread():
            other.start()
            entered.wait()
            during = blas_threads()
        may_leave.set()
        other.join()
        assert 2 in before.values()
        assert set(during.values()) == {1}
        assert blas_threads() == before
