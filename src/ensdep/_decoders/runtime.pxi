# What every decoder runs on: the instruction set, scratch memory, threads and Ctrl-C.

cdef extern from *:
    """
    #ifdef ENSDEP_CHECKED /* a roomy old buffer would hide an overrun from the sanitizer */
    #define MAX_KEPT_BYTES 0
    #else
    #define MAX_KEPT_BYTES (8 << 20)
    #endif
    """
    const size_t MAX_KEPT_BYTES  # a larger buffer is freed when its call returns


cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object number, void* error) except? -1


cdef extern from "pythread.h" nogil:
    const unsigned long PYTHREAD_INVALID_THREAD_ID
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int signals)


cdef enum:
    MAX_THREADS = 256
    # For `threads`, in a call of microseconds: to get the GIL back can take milliseconds.
    KEEP_GIL = 0
    MAX_IDLE = 8  # workspaces kept between calls

# A critical section on `raised` guards these. It costs nothing where there is a GIL.
cdef Workspace* idle[MAX_IDLE]
cdef int n_idle = 0
cdef list raised = []  # by a signal handler; only the main thread runs those


def simd():
    """Return the name of the instruction set in use.

    It is the fastest that the CPU has, unless ``ENSDEP_SIMD`` named another at import.

    Returns
    -------
    str

    Examples
    --------
    >>> ensdep.simd() in ensdep.simd_available()
    True
    """
    return ensdep_simd().decode()


def simd_available():
    """Return the names of the instruction sets that this machine can run, fastest first.

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> ensdep.simd_available()[-1]
    'scalar'
    """
    names = []
    while ensdep_simd_available(len(names)):
        names.append(ensdep_simd_available(len(names)).decode())
    return tuple(names)


def use_simd(str name):
    if ensdep_use_simd(name.encode(errors="replace")) != OK:
        raise ValueError(f"this machine runs only {', '.join(simd_available())}")


cdef const Kernels* current_kernels() noexcept nogil:
    return ens_current_kernels()


cdef void* new_workspace(int max_words) noexcept nogil:
    return ensdep_workspace_new(max_words)


cdef inline Workspace* borrow() noexcept:
    global n_idle
    cdef Workspace* workspace = NULL
    with cython.critical_section(raised):
        if n_idle:
            n_idle -= 1
            workspace = idle[n_idle]
    if not workspace:
        return ens_new_workspace()
    workspace.kernels = ens_current_kernels()
    return workspace


cdef inline void give_back(Workspace* workspace) noexcept:
    global n_idle
    ens_trim(workspace, MAX_KEPT_BYTES)
    with cython.critical_section(raised):
        if n_idle < MAX_IDLE:
            idle[n_idle], workspace = workspace, NULL
            n_idle += 1
    if workspace:
        ensdep_workspace_free(workspace)


cdef int count_threads(threads) except -1:
    cdef Py_ssize_t count = PyNumber_AsSsize_t(threads, NULL) if PyIndex_Check(threads) else 0
    if count < 1:
        raise InputError(f"threads is {threads!r}; expected a whole number, at least 1")
    return <int>min(count, MAX_THREADS)


# One call's shared state. With helpers, `lock` guards `next`, `failure` and `interrupted`.
cdef struct ThreadPool:
    Task task
    void* job
    Py_ssize_t next, n_tasks
    int n_threads
    Failure* failure
    bint interrupted
    clock_t last_poll
    PyThread_type_lock lock

cdef struct Helper:
    ThreadPool* pool
    Workspace* workspace
    PyThread_type_lock running


cdef inline void lock(ThreadPool* pool) noexcept nogil:
    if pool.lock:
        PyThread_acquire_lock(pool.lock, WAIT_LOCK)


cdef inline void unlock(ThreadPool* pool) noexcept nogil:
    if pool.lock:
        PyThread_release_lock(pool.lock)


cdef int poll_pool(void* context) noexcept nogil:
    cdef ThreadPool* pool = <ThreadPool*>context
    lock(pool)
    cdef bint interrupted = pool.interrupted
    unlock(pool)
    return interrupted


cdef int poll_signals(void* context) noexcept nogil:
    """The calling thread's poll. It is rare, since taking the GIL may mean waiting for it."""
    cdef ThreadPool* pool = <ThreadPool*>context
    cdef clock_t now = clock()
    if not pool.last_poll:
        pool.last_poll = now
    if pool.interrupted or 0 <= <double>(now - pool.last_poll) < 0.05 * CLOCKS_PER_SEC:
        return pool.interrupted
    pool.last_poll = now
    with gil:
        try:
            PyErr_CheckSignals()
        except BaseException as error:
            raised.append(error)
            lock(pool)
            pool.interrupted = True
            unlock(pool)
    return pool.interrupted


cdef void work(ThreadPool* pool, Workspace* workspace) noexcept nogil:
    """Take tasks in order, in shrinking runs, until none is left or one has failed.

    Every task before a failed one still runs, so the failure reported is the first.
    """
    cdef Py_ssize_t task, start, stop
    cdef int status
    while True:
        lock(pool)
        start = pool.next
        stop = pool.n_tasks
        if pool.failure.status != OK or pool.interrupted:
            stop = start
        elif pool.n_threads > 1 and start < stop:
            stop = start + 1 + min(start, stop - start - 1) // (4 * pool.n_threads)
        pool.next = stop
        unlock(pool)
        if start == stop:
            return
        for task in range(start, stop):
            status = pool.task(pool.job, task, workspace)
            if status != OK:
                lock(pool)
                if pool.failure.status == OK or task < pool.failure.task:
                    pool.failure[0] = Failure(
                        status, task, workspace.sentence, workspace.row, workspace.column
                    )
                unlock(pool)
                return


cdef void help(void* argument) noexcept nogil:
    cdef Helper* helper = <Helper*>argument
    work(helper.pool, helper.workspace)
    PyThread_release_lock(helper.running)


cdef bint start_helper(Helper* helper, ThreadPool* pool) noexcept:
    helper[0] = Helper(pool, borrow(), PyThread_allocate_lock())
    if helper.running:
        PyThread_acquire_lock(helper.running, WAIT_LOCK)
    if helper.workspace and helper.running:
        helper.workspace.cancellation = Cancellation(0, poll_pool, pool)
        if PyThread_start_new_thread(help, helper) != PYTHREAD_INVALID_THREAD_ID:
            return True
    dismiss(helper)
    return False


cdef void dismiss(Helper* helper) noexcept:
    if helper.workspace:
        give_back(helper.workspace)
    if helper.running:
        PyThread_release_lock(helper.running)
        PyThread_free_lock(helper.running)


cdef int run_tasks(
    Task task, void* job, Py_ssize_t n_tasks, int threads, Failure* failure
) except -1:
    """Run the tasks without the GIL, and return the status of the first that failed.

    Raises MemoryError and what a signal handler raises. A thread that cannot be started is done
    without.
    """
    cdef ThreadPool pool = ThreadPool(task, job, 0, n_tasks, 1, failure, False, 0, NULL)
    cdef Helper* helpers = NULL
    cdef Workspace* workspace = borrow()
    cdef int index, n_helpers = 0
    if not workspace:
        raise MemoryError("not enough memory for the decoder's workspace")
    workspace.cancellation = Cancellation(0, poll_signals, &pool)
    failure.status = OK
    if threads > 1 and n_tasks > 1:
        pool.n_threads = <int>min(threads, n_tasks)
        pool.lock = PyThread_allocate_lock()
        helpers = <Helper*>malloc(pool.n_threads * sizeof(Helper))
        while pool.lock and helpers and n_helpers < pool.n_threads - 1:
            if not start_helper(helpers + n_helpers, &pool):
                break
            n_helpers += 1
    if threads == KEEP_GIL:
        work(&pool, workspace)
    else:
        with nogil:
            work(&pool, workspace)
            for index in range(n_helpers):
                while not PyThread_acquire_lock_timed(helpers[index].running, 50_000, 0):
                    poll_signals(&pool)
    for index in range(n_helpers):
        dismiss(helpers + index)
    if pool.lock:
        PyThread_free_lock(pool.lock)
    free(helpers)
    give_back(workspace)
    if pool.interrupted:
        raise raised.pop()
    if failure.status == NO_MEMORY:
        raise MemoryError("not enough memory for the decoder's charts")
    return failure.status


cdef str forced = os.environ.get("ENSDEP_SIMD", "").strip().lower()
if forced:
    try:
        use_simd(forced)
    except ValueError as error:
        warn(f"ENSDEP_SIMD is {forced!r}, but {error}; using {simd()}", RuntimeWarning)
