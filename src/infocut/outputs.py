"""Write a set of files so that a failed run leaves the earlier ones whole."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from .errors import InputError

TOKEN_BYTES = 6  # of the random suffix in a staging directory's name


@contextmanager
def create_staging_directory(parent: Path, prefix: str = ".staging-output-") -> Iterator[Path]:
    """Create a temporary directory in ``parent``, so that its files can be moved there atomically.

    It has default permissions. On Windows, files that are moved out of a `tempfile` directory stay owner-only.
    """
    staging_directory = parent.resolve() / f"{prefix}{token_hex(TOKEN_BYTES)}"
    try:
        staging_directory.mkdir()
    except OSError as error:
        raise InputError(f"Cannot write in {parent}: {error.strerror}. Choose a writable directory.") from None
    try:
        yield staging_directory
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


@contextmanager
def create_output_directory(directory: Path) -> Iterator[None]:
    """Create ``directory`` if it is missing, and remove it again if the block fails."""
    created = [path for path in (directory, *directory.parents) if not path.exists()]
    if not created and not directory.is_dir():
        raise InputError(f"{directory} is not a directory. Give the name of a directory to write in.")
    directory.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for path in created:
            path.rmdir()
        raise


def _check_replaceable(target: Path, protected: Path | None) -> None:
    """Raise `InputError` unless the existing ``target`` is a writable regular file other than ``protected``."""
    if protected and protected.exists() and target.samefile(protected):
        raise InputError(f"{target} is the input file, which is never overwritten. Choose another name.")
    if not target.is_file():
        raise InputError(f"{target} is not an ordinary file. Give the name of a file to write.")
    has_write_bit = target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)  # os.access passes root
    if not (has_write_bit and os.access(target, os.W_OK)):
        raise InputError(f"{target} is read-only. Make it writable, or choose another name.")


def _create_with_permissions(path: Path, template: Path) -> None:
    """Create an empty file with the mode of ``template``, and with its group and owner where that is permitted."""
    path.touch(mode=0o600)
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, template.stat().st_gid)
            os.chown(path, template.stat().st_uid, -1)
    shutil.copymode(template, path)


@contextmanager
def replace_files(targets: Sequence[Path], protected: Path | None = None) -> Iterator[dict[Path, Path]]:
    """Yield a temporary path for each target, and move them all onto the targets if the block succeeds.

    An existing target keeps its permissions, which its temporary file has before anything is written to it.
    """
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError("Two outputs have the same name: give each its own file.")
    existing = [target for target in targets if target.exists()]
    for target in existing:
        _check_replaceable(target, protected)
    with ExitStack() as stack:
        parents = {target.resolve().parent for target in targets}
        staging = {parent: stack.enter_context(create_staging_directory(parent)) for parent in parents}
        temporary_paths = {target: staging[target.resolve().parent] / target.resolve().name for target in targets}
        for target in existing:
            _create_with_permissions(temporary_paths[target], target)
        yield temporary_paths
        for target, temporary_path in temporary_paths.items():
            temporary_path.replace(target.resolve())
