"""Running a harness's program apart from the user's own files and settings."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

# What a program needs to start, and to reach its provider from behind a company's proxy.
_INHERITED = {
    *("PATH", "LANG", "LC_ALL", "USER", "LOGNAME", "USERNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
}
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|HEADERS")
_SECRET_VALUE = re.compile(r"sk-[\w-]{16,}")


@dataclass(frozen=True)
class Exit:
    status: int | None
    """None if it was stopped at the time limit."""
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Booth:
    """An empty working folder and an empty home, under a private `root` that can also hold a program's settings."""

    root: Path

    @property
    def home(self) -> Path:
        return self.root / "home"

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.write_bytes(text.encode())
        return path

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
        direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        return {
            **inherited,
            **dict.fromkeys(("NO_PROXY",) if sys.platform == "win32" else ("NO_PROXY", "no_proxy"), direct),
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.root / "tmp")),
        }

    async def run(self, command: Sequence[str], environment: Mapping[str, str], stdin: str, timeout: float) -> Exit:
        """Run a program to its end or to the time limit. It is gone when this returns or is cancelled."""
        # Files, because a pipe stays open for as long as any child of a killed program lives.
        given, out, err = self.write("stdin", stdin), self.root / "stdout", self.root / "stderr"
        with given.open("rb") as source, out.open("wb") as output, err.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=self.root / "work",
                env=environment,
                stdin=source,
                stdout=output,
                stderr=errors,
                # Ctrl-C is for the runner alone: a harness that got it too would end as if it had finished.
                start_new_session=True,
            )
        status = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    status = await process.wait()
        finally:
            if process.returncode is None:
                _kill_tree(process.pid)
                await process.wait()
        return Exit(status, *(path.read_text(encoding="utf-8", errors="replace") for path in (out, err)))


@contextmanager
def open_booth() -> Iterator[Booth]:
    with TemporaryDirectory(prefix="desk-", ignore_cleanup_errors=True) as root:
        for name in ("home", "work", "tmp"):
            Path(root, name).mkdir()
        yield Booth(Path(root))


def redact(text: str, environment: Mapping[str, str]) -> str:
    """Take keys out of a program's output. A gateway's error can quote the key that it was sent."""
    secrets = [value for name, value in environment.items() if _SECRET_NAME.search(name.upper())]
    # A variable of headers holds a `Name: value` on each line.
    values = [line.split()[-1] for secret in secrets for line in secret.splitlines() if line.strip()]
    for secret in sorted({*secrets, *values}, key=len, reverse=True):
        if len(secret) >= 8:
            text = text.replace(secret, "[redacted]")
    return _SECRET_VALUE.sub("[redacted]", text)


def _kill_tree(pid: int) -> None:
    # The program on the PATH is often a script that starts the real one.
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
