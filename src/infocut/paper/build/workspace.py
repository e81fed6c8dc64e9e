"""Give one build at a time exclusive use of a project, and remove what a killed build left behind."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...errors import InputError
from ...outputs import TOKEN_BYTES, create_staging_directory
from ..inputs import hash_json
from .kernels import get_temporary_root

LOCK_FILE = ".infocut.lock"
STAGING_PREFIX = ".staging-"
STAGING_PATTERN = STAGING_PREFIX + "[0-9a-f]" * 2 * TOKEN_BYTES
ROOT_HASH_LENGTH = 8


@dataclass(frozen=True)
class Workspace:
    """A locked project. ``scratch_prefix`` starts the name of each of its kernels' temporary directories."""

    root: Path
    staging_directory: Path
    scratch_prefix: str


def _acquire_lock(root: Path) -> FileLock:
    """Wait for the project's lock, which the operating system releases if its holder is killed."""
    lock = FileLock(root / LOCK_FILE)
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another build in {root} to finish.", file=sys.stderr, flush=True)
        lock.acquire()
    except OSError as error:
        raise InputError(f"Cannot write in {root}: {error.strerror}. Choose a writable directory.") from None
    return lock


@contextmanager
def lock_project(root: Path) -> Iterator[Workspace]:
    """Hold the lock on the project in ``root``, which is created if it is missing."""
    root = root.resolve()
    scratch_prefix = f"infocut-{hash_json(str(root))[:ROOT_HASH_LENGTH]}-"
    lock = _acquire_lock(root)
    try:
        with create_staging_directory(root, STAGING_PREFIX) as staging_directory:
            yield Workspace(root, staging_directory, scratch_prefix)
    finally:  # and not at the start, when a killed build's kernels may still be writing
        for leftover in *root.glob(STAGING_PATTERN), *get_temporary_root().glob(f"{scratch_prefix}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        lock.release()
