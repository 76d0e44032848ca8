"""Output is written whole or not at all, and never over the input."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from planted.errors import InputError

PathLike = str | os.PathLike[str]

_unfinished: set[Path] = set()


def check_output(path: PathLike, protect: Iterable[PathLike | None] = ()) -> Path:
    """Return the file that writing to `path` would replace, or refuse it. Call this before a long run.

    A link is followed. `protect` names the inputs, under whatever spelling; None entries are skipped.
    """
    target = Path(os.path.realpath(path))
    if target.exists():
        if not target.is_file():
            raise InputError(f"cannot write to {path}: it is not an ordinary file; give a file's name")
        if any(other is not None and os.path.exists(other) and target.samefile(other) for other in protect):
            raise InputError(f"cannot write to {path}: it is an input of this run; choose another name")
        if not os.access(target, os.W_OK):
            raise InputError(f"cannot write to {path}: the file is read-only")
    if not target.parent.is_dir():
        raise InputError(f"cannot write to {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write to {path}: the folder {target.parent} is read-only")
    return target


@contextmanager
def replacing(path: PathLike, protect: Iterable[PathLike | None] = ()) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block ends without an error.

    The temporary name ends as `path` does, for libraries that choose a format by the ending.
    """
    target = check_output(path, protect)
    temporary = target.with_name(f".part-{secrets.token_hex(4)}-{Path(path).name[-50:]}")
    try:
        temporary.touch(exist_ok=False)
        _unfinished.add(temporary)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("ab") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except UnicodeEncodeError as error:
        text = ascii(error.object[max(error.start - 20, 0) : error.end + 20])
        raise InputError(f"cannot write to {path}: {text} holds half of a surrogate pair, which is no text") from error
    except Exception as error:
        # Polars reports a full disk as an error of its own, and the system names the temporary or no file.
        if not isinstance(error, OSError) and not type(error).__module__.startswith("polars"):
            raise
        if os.fspath(getattr(error, "filename", None) or temporary) != str(temporary):
            raise  # It names another file, which was being written inside this block.
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise OSError(getattr(error, "errno", None) or errno.EIO, cause, os.fspath(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
        _unfinished.discard(temporary)


def discard_unfinished() -> None:
    """Delete the temporaries of all threads, for a process that is about to end without unwinding."""
    for temporary in _unfinished.copy():
        with suppress(OSError):
            temporary.unlink()
