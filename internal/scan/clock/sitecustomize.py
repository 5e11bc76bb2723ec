from __future__ import annotations

import datetime
import gc
import os
import sys
import time

OFFSET = 0  # seconds


class Function:
    """Unlike a plain function, it does not become a method where a class holds it, as logging.Formatter does."""

    def __init__(self, body: object) -> None:
        self.body = body

    def __call__(self, *args: object) -> object:
        return self.body(*args)


def move_time() -> None:
    seconds, nanoseconds, strftime, asctime = time.time, time.time_ns, time.strftime, time.asctime
    time.time = Function(lambda: seconds() + OFFSET)
    time.time_ns = Function(lambda: nanoseconds() + int(OFFSET * 10**9))
    for name in ("gmtime", "localtime", "ctime"):
        convert = getattr(time, name)
        setattr(time, name, Function(lambda at=None, convert=convert: convert(time.time() if at is None else at)))
    time.strftime = Function(lambda layout, at=None: strftime(layout, at or time.localtime()))
    time.asctime = Function(lambda at=None: asctime(at or time.localtime()))


def move_datetime() -> None:
    # The types are changed in place: libraries such as pydantic would not take a subclass for a datetime.
    def ahead() -> datetime.timedelta:
        return datetime.timedelta(seconds=OFFSET)

    members = gc.get_referents(datetime.datetime.__dict__)[0]
    now, utcnow = members["now"], members["utcnow"]
    members["now"] = classmethod(lambda cls, tz=None: now.__get__(None, cls)(tz) + ahead())
    members["utcnow"] = classmethod(lambda cls: utcnow.__get__(None, cls)() + ahead())
    gc.get_referents(datetime.date.__dict__)[0]["today"] = classmethod(lambda cls: cls.fromtimestamp(time.time()))


move_time()
move_datetime()

# The installation may have a module of this name too.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this
