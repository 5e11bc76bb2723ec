

# On SIGURG, the clock jumps towards the sleep or the event loop's timer that is due next.
LONGEST_WAIT = 60  # seconds
LONGEST_JUMP = 2
skipped = 0.0
sleepers: dict = {}  # when the lock of each is due
loops: set = set()


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def skip(*_: object) -> None:
    global OFFSET, skipped
    timers = [timer.when() for loop in list(loops) for timer in list(loop._scheduled) if not timer.cancelled()]
    wait = min([*timers, *sleepers.values(), float("inf")]) - time.monotonic()
    # A timer may be a child's time limit, and the child's own sleep cannot be skipped.
    if wait >= LONGEST_WAIT or has_children():
        return
    jump = min(max(wait, 0), LONGEST_JUMP)
    OFFSET += jump
    skipped += jump
    for lock, due in list(sleepers.items()):
        if due <= time.monotonic() and sleepers.pop(lock, None):
            lock.release()
    for loop in list(loops):
        loop.call_soon_threadsafe(int)  # it then looks at its timers again


def allow_skips() -> None:
    import asyncio
    import signal
    import threading

    monotonic, system_sleep, run = time.monotonic, time.sleep, asyncio.BaseEventLoop.run_forever

    def sleep(seconds: float) -> None:
        if seconds < 0.01:
            return system_sleep(seconds)
        lock = threading.Lock()
        lock.acquire()
        sleepers[lock] = time.monotonic() + seconds
        try:
            lock.acquire(timeout=min(seconds, threading.TIMEOUT_MAX))
        finally:
            sleepers.pop(lock, None)

    def run_forever(loop: asyncio.BaseEventLoop) -> None:
        loops.add(loop)
        try:
            run(loop)
        finally:
            loops.discard(loop)

    signal.signal(signal.SIGURG, skip)
    time.monotonic, time.sleep = Function(lambda: monotonic() + skipped), Function(sleep)
    asyncio.BaseEventLoop.run_forever = run_forever


if sys.platform != "wasi":
    allow_skips()
