"""The file in which a long episode is noted as it goes, so that it can be taken up after a crash.

Each line is a checksum and a JSON object. The checksum runs on from the line before, and from what the journal is of,
so a line that is torn, changed, missing or from another episode ends the part that can be read.
"""

import json
import logging
import os
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from workfloor.harness.settings import Settings
from workfloor.scenarios.stored import content_version

JOURNALS = "journals"
FORMAT_VERSION = 1

Entry = dict[str, Any]

logger = logging.getLogger("workfloor")


def journal_path(folder: Path, task: str, trial: int) -> Path:
    return folder / JOURNALS / f"{task.replace('/', '_')}_trial-{trial}.log"


def remove_journal(folder: Path, task: str, trial: int) -> None:
    # The folder is left while it holds others.
    with suppress(OSError):
        journal_path(folder, task, trial).unlink()
        (folder / JOURNALS).rmdir()


class Journal:
    """Any thread may add to it. A disk that fails costs the episode its journal, and nothing else."""

    def __init__(self, folder: Path, settings: Settings, task: str, trial: int) -> None:
        self.path, self._task = journal_path(folder, task, trial), task
        about = [FORMAT_VERSION, content_version(), settings.chosen(), task, trial]
        self._first_sum = self._sum = zlib.crc32(json.dumps(about).encode())
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()
        self._unsynced = False

    def read(self) -> list[Entry]:
        """The entries up to the first that cannot be trusted."""
        entries: list[Entry] = []
        checksum = self._first_sum
        with suppress(OSError), self.path.open("rb") as file:
            for line in file:
                text = line.partition(b" ")[2].removesuffix(b"\n")
                checksum = zlib.crc32(text, checksum)
                if line != _line(checksum, text):
                    # A kill can tear the last line, and the call on it never had its answer.
                    if line.endswith(b"\n"):
                        self._warn(
                            f"is damaged or another episode's from line {len(entries) + 1}, so that part is left"
                        )
                    break
                entries.append(json.loads(text))
        return entries

    def begin(self, entries: Sequence[Entry]) -> None:
        """Start a new file with these. A worker that was taken for lost may still be writing to the old one."""
        draft = self.path.with_suffix(".draft")
        self._sum = self._first_sum
        try:
            self.path.parent.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.writelines(map(self._encoded, entries))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
            self._file = self.path.open("ab")
        except OSError as error:
            self._give_up(error)

    def add(self, entry: Entry) -> None:
        """When this returns, the entry outlives the process. It outlives the machine after the next `sync`."""
        with self._lock:
            if self._file:
                try:
                    self._file.write(self._encoded(entry))
                    self._file.flush()
                    self._unsynced = True
                except OSError as error:
                    self._give_up(error)

    def sync(self) -> None:
        if self._unsynced:
            self._unsynced = False
            # Through a handle of its own, so that no call waits for the disk.
            with suppress(OSError), self.path.open("r+b") as file:
                os.fsync(file.fileno())

    def discard(self) -> None:
        self.close()
        with suppress(OSError):
            self.path.unlink()

    def close(self) -> None:
        with self._lock:
            self._close()

    def _encoded(self, entry: Entry) -> bytes:
        text = json.dumps(entry, separators=(",", ":")).encode()
        self._sum = zlib.crc32(text, self._sum)
        return _line(self._sum, text)

    def _give_up(self, error: OSError) -> None:
        self._warn(f"cannot be written ({error.strerror}), so a crash would lose what follows")
        self._close()

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()

    def _warn(self, what: str) -> None:
        logger.warning("Warning: the journal of %s %s.", self._task, what)


def _line(checksum: int, text: bytes) -> bytes:
    return b"%08x %s\n" % (checksum, text)
