"""Log, inside a kernel, each file that Python opens for a notebook, so that the cache can tell when it is stale."""

import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from hashlib import file_digest, sha256
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

PACKAGE_DIRECTORY = Path(__file__).parents[1]
SCENARIO_PREFIX = "scenario:"  # of an input that is one entry of scenarios.yaml, and not a path
NETWORK = "network:"  # the input that stands for any network access, which has no fingerprint
NETWORK_EVENTS = frozenset({"socket.connect", "socket.getaddrinfo"})
AUDITED_EVENTS = NETWORK_EVENTS | {"open"}
VIRTUAL_FILE_SYSTEMS = ("/proc", "/sys")

type Fingerprints = dict[str, str | None]

_log_descriptor: int | None = None
_logged_names: set[str] = set()
_is_paused = ContextVar("is_paused", default=False)  # for one thread, so that it hides no other thread's reads


def hash_file(path: Path) -> str | None:
    """Return the SHA-256 of a regular file, or None if ``path`` is not one or is unreadable."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
    return None


def hash_json(data: Any) -> str:
    """Return the SHA-256 of JSON-serialisable ``data``, whatever the order of its keys."""
    return sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


@contextmanager
def pause_logging() -> Iterator[None]:
    """Log none of this thread's reads. The caller passes what it uses to `log_input`."""
    with _is_paused.set(True):
        yield


def log_input(name: str, fingerprint: str | None) -> None:
    """Log an input's first use. Outside a build's kernel this does nothing."""
    if _log_descriptor is not None and name not in _logged_names:
        _logged_names.add(name)
        os.write(_log_descriptor, f"{json.dumps([name, fingerprint])}\n".encode())


def start_logging(log_path: str, *ignored_directories: str) -> None:
    """Log each file that Python opens for reading from now on, except those of installed libraries.

    This package's modules are logged wherever they are installed, so a run depends only on those that it imports.
    """
    global _log_descriptor
    libraries = [*map(sysconfig.get_path, ["stdlib", "purelib", "platlib"]), site.getusersitepackages()]
    ignored = tuple(f"{Path(path)}{os.sep}" for path in (*libraries, *VIRTUAL_FILE_SYSTEMS, *ignored_directories))
    package_prefix = f"{PACKAGE_DIRECTORY}{os.sep}"

    def log_open(file: Any, flags: int) -> None:
        if isinstance(file, int) or flags & os.O_WRONLY or _is_paused.get():
            return
        name = os.fsdecode(file)
        if name.endswith(".pyc"):
            with suppress(ValueError):
                name = source_from_cache(name)
        if name.startswith(ignored) and not name.startswith(package_prefix):
            return
        path = Path(name).absolute()
        if str(path) not in _logged_names:
            with pause_logging():
                log_input(str(path), hash_file(path))

    def handle_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in AUDITED_EVENTS:
            return
        if event in NETWORK_EVENTS:
            log_input(NETWORK, None)
        else:
            log_open(arguments[0], arguments[2])

    _log_descriptor = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    sys.addaudithook(handle_event)


def read_log(log_path: Path) -> Fingerprints:
    """Return each logged input's fingerprint, by name."""
    return dict(map(json.loads, log_path.read_text().splitlines()))
