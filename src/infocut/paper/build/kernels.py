"""Start stock Jupyter kernels that are isolated from the user's settings, and kill them together."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
lazy from matplotlib import font_manager, get_cachedir

MAX_TEMPORARY_ROOT_BYTES = 60  # since the whole path of a Unix socket may have about 100
LAUNCHER = f"{__package__}.launcher"
# IPython's own exit() would let the cell finish, and report no error.
STARTUP_CODE = "exit = quit = __import__('sys').exit\n"


def get_temporary_root() -> Path:
    """Return a directory for temporary files whose path is short enough to hold Unix sockets."""
    is_too_long = os.name == "posix" and len(os.fsencode(gettempdir())) > MAX_TEMPORARY_ROOT_BYTES
    return Path("/tmp" if is_too_long else gettempdir())


@contextmanager
def create_scratch_directory(prefix: str = "infocut-") -> Iterator[Path]:
    """Create a temporary directory for one kernel's sockets and settings."""
    with TemporaryDirectory(prefix=prefix, dir=get_temporary_root(), ignore_cleanup_errors=True) as directory:
        yield Path(directory)


def prepare_isolated_environment(scratch_directory: Path) -> dict[str, str]:
    """Return variables that keep the user's start-up files, interpreter flags and matplotlibrc out of a kernel."""
    _ = font_manager  # importing it fills the font cache once, so that kernels do not race to
    (scratch_directory / "matplotlibrc").touch()
    return {
        "IPYTHONDIR": str(scratch_directory),
        "MATPLOTLIBRC": str(scratch_directory / "matplotlibrc"),
        "MPLCONFIGDIR": get_cachedir(),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONOPTIMIZE": "",  # it would remove the lessons' assertions
        "PYTHONWARNINGS": "",
        "PYTHONSTARTUP": "",
        "PYTHONSAFEPATH": "1",
        "PYTHONUTF8": "1",
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # silences a notice from the debugger, which is not used
        "OPENBLAS_NUM_THREADS": "1",  # runs are parallel already
    }


def get_connection_options(scratch_directory: Path) -> dict[str, str]:
    """Return a kernel manager's transport. Kernels that start together can race for TCP ports, so Unix uses IPC."""
    return {} if sys.platform == "win32" else {"transport": "ipc", "ip": str(scratch_directory / "k")}


class KernelGroup:
    """The kernels of one build. Each is a child of this process, and exits by itself if this process is killed."""

    def __init__(self, scratch_prefix: str = "infocut-") -> None:
        self.scratch_prefix = scratch_prefix
        self._managers: list[AsyncKernelManager] = []
        self._is_killed = False

    def kill_all(self) -> None:
        """Kill every running kernel, and every kernel that starts later. Any thread may call this."""
        self._is_killed = True
        for manager in self._managers:
            if provisioner := manager.provisioner:
                run_sync(provisioner.kill)()

    def create_manager_class(
        self, scratch_directory: Path, cwd: Path, environment: dict[str, str], startup_code: str
    ) -> type[AsyncKernelManager]:
        """Return a manager class that starts this Python's kernel, whatever kernelspecs the user has installed."""
        group = self
        manager_options: dict[str, Any] = {
            "connection_file": str(scratch_directory / "connection.json"),
            "kernel_spec_manager": KernelSpecManager(kernel_dirs=[]),
            **get_connection_options(scratch_directory),
        }
        # With ignore_cwd, a stray numpy.py beside a user's data is not imported.
        arguments = ["--InteractiveShellApp.ignore_cwd=True", "--log-level=CRITICAL", "-c", STARTUP_CODE + startup_code]
        variables = os.environ | prepare_isolated_environment(scratch_directory) | environment

        class Manager(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options, **manager_options)

            def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
                command = super().format_kernel_cmd(extra_arguments)
                command.insert(command.index("-m") + 1, LAUNCHER)
                return command

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                options["extra_arguments"] = [*options.get("extra_arguments", []), *arguments]
                await super().start_kernel(**options, cwd=str(cwd), env=variables)
                group._managers.append(self)
                if group._is_killed and self.provisioner:
                    await self.provisioner.kill()

        return Manager
