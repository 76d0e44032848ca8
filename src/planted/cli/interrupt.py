"""Ctrl-C, which must also stop a compiled kernel that never returns to Python's signal handlers."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from planted.cli.console import clear_progress, note
from planted.io.atomic import discard_unfinished

_STATUS = 128 + signal.SIGINT
_GRACE = 0.7
"""Seconds that the main thread has to unwind by itself before the process is ended under it."""


@contextmanager
def stopping_on_interrupt() -> Iterator[None]:
    """End the process with status 130 soon after Ctrl-C, whatever its threads are doing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # The interpreter's C-level handler writes to this socket at once, even while a kernel runs.
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    previous = signal.set_wakeup_fd(bell.fileno())
    said = threading.Event()
    threading.Thread(target=_watch, args=(listener, said), name="planted-interrupt", daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        said.wait(_GRACE)
        sys.exit(_STATUS)
    finally:
        signal.set_wakeup_fd(previous)
        bell.close()


def _watch(listener: socket.socket, said: threading.Event) -> None:
    with listener:
        while (signals := listener.recv(64)) and signal.SIGINT not in signals:
            pass
    if not signals:
        return
    try:
        clear_progress()
        note("Interrupted.")
        said.set()
        time.sleep(_GRACE)
    finally:
        discard_unfinished()
        os._exit(_STATUS)
