import threading

from threadpoolctl import threadpool_info, threadpool_limits

from regwidgets.solvers.numerics.blas_threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_users_limit_comes_back_when_threads_leave_in_another_order():
    entered, may_leave = threading.Event(), threading.Event()

    @one_blas_thread()
    def solve():
        entered.set()
        may_leave.wait()

    other = threading.Thread(target=solve)
    with threadpool_limits(2, "blas"):
        with one_blas_thread():
            other.start()
            entered.wait()
            during = blas_threads()
        may_leave.set()
        other.join()
        assert (during, blas_threads()) == ({1}, {2})
