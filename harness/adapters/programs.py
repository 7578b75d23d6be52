"""Running a harness's program apart from the user's own files and settings."""

import asyncio
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workfloor.harness.adapters.reaper import kill_tree, reaping
from workfloor.harness.redaction import redact
from workfloor.shared_state.errors import InputError

WATCH_SECONDS = 0.5
WATCH_SHARE = 0.05
"""The most of the time that goes on looking at a program's output, which takes longer as the output grows."""
MOST_OUTPUT_BYTES = 2**26

# What a program needs to start, and to reach its provider from behind a company's proxy.
_INHERITED = {
    *("PATH", "LANG", "LC_ALL", "USER", "LOGNAME", "USERNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
}


@dataclass(frozen=True)
class Exit:
    status: int | None
    """None if it is still running, or was stopped at a limit."""
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Booth:
    """An empty working folder and an empty home, under a private `root` that can also hold a program's settings."""

    root: Path

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def work(self) -> Path:
        return self.root / "work"

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
        return path

    def environment(self, passed_on: Sequence[str] = ()) -> dict[str, str]:
        """What every program gets, and those of the user's variables that are named."""
        inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
        direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        return {
            **inherited,
            **{name: os.environ[name] for name in passed_on if name in os.environ},
            **dict.fromkeys(("NO_PROXY",) if sys.platform == "win32" else ("NO_PROXY", "no_proxy"), direct),
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.root / "tmp")),
        }

    async def run(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        stdin: str,
        timeout: float,
        should_stop: Callable[[Exit], bool] | None = None,
    ) -> Exit:
        """Run a program to its end, to the time limit, or until `should_stop` says so of its output so far.

        It and its children are gone when this returns or is cancelled. `should_stop` is asked in another thread.
        """
        # Files, because a pipe stays open for as long as any child of a killed program lives.
        given, out, err = self.write("stdin", stdin), self.root / "stdout", self.root / "stderr"
        with given.open("rb") as source, out.open("wb") as output, err.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=self.work,
                env=environment,
                stdin=source,
                stdout=output,
                stderr=errors,
                # Ctrl-C is for the runner alone: a harness that got it too would end as if it had finished.
                start_new_session=True,
            )
        deadline, pause = time.monotonic() + timeout, WATCH_SECONDS

        def look() -> bool:
            nonlocal pause
            began = time.thread_time()
            stop = should_stop is not None and should_stop(Exit(None, _tail(out), _tail(err)))
            pause = max(WATCH_SECONDS, (time.thread_time() - began) / WATCH_SHARE)
            return stop

        with reaping(process.pid):
            try:
                while process.returncode is None and (left := deadline - time.monotonic()) > 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(process.wait(), min(left, pause))
                    if process.returncode is None and should_stop and await asyncio.to_thread(look):
                        break
                status = process.returncode
            finally:
                kill_tree(process.pid)
                await process.wait()
        return Exit(status, _tail(out), _tail(err))


@contextmanager
def open_booth() -> Iterator[Booth]:
    temporary = TemporaryDirectory(prefix="desk-", ignore_cleanup_errors=True)
    with reaping(temporary.name), temporary as root:
        for name in ("home", "work", "tmp"):
            Path(root, name).mkdir()
        yield Booth(Path(root))


def find_program(name: str, how_to_install: str) -> str:
    """Raises InputError, which ends with the advice, if the program is not on the PATH."""
    found = shutil.which(name)
    if found is None:
        raise InputError(f"The {name} program is not on the PATH. {how_to_install}")
    return str(Path(found).absolute())


async def ask(booth: Booth, command: Sequence[str], environment: Mapping[str, str]) -> Exit:
    """Run a short command of a harness's, such as one for its version. Raises InputError if it does not start."""
    try:
        return await booth.run(command, environment, "", timeout=120)
    except OSError as error:
        raise InputError(f"{command[0]} does not start: {error.strerror}. Install it again.") from None


def last_words(ended: Exit, length: int = 300) -> str:
    """What a program that failed had to say."""
    return redact((ended.stderr.strip() or ended.stdout).strip())[-length:] or "no output"


def json_lines(output: str) -> Iterator[dict[str, Any]]:
    """The lines that are JSON objects. A program may print others, or be stopped in the middle of one."""
    # Not `splitlines`, which also splits at characters that JSON leaves bare inside a string.
    for line in output.split("\n"):
        with suppress(json.JSONDecodeError):
            if isinstance(event := json.loads(line), dict):
                yield event


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - MOST_OUTPUT_BYTES))
        return file.read(MOST_OUTPUT_BYTES).decode(errors="replace")
