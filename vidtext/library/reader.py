"""Reads files in a child process, so that a decoder's crash costs one file and no more."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import vidtext
from vidtext.errors import LibraryError, VidtextError
from vidtext.library.store import Outcome, fingerprint
from vidtext.transcript import Transcript


class IsolatedReader:
    """The child loads the models once, and is replaced only if it dies."""

    def __init__(self, extractor: "vidtext.Extractor") -> None:
        self._settings = json.dumps(asdict(extractor), default=os.fspath)
        self._child: subprocess.Popen[str] | None = None
        self._closed = False

    def start(self) -> "subprocess.Popen[str]":
        if self._closed:
            raise LibraryError("reading was stopped")
        if self._child is None or self._child.poll() is not None:
            self._discard_child()
            # -P keeps the current folder, which may hold strangers' files, off the import path.
            command = [sys.executable, "-P", "-m", "vidtext.library.reader", self._settings]
            home = os.pathsep.join(
                filter(None, [os.environ.get("PYTHONPATH"), str(Path(vidtext.__file__).parents[1])])
            )
            environment = os.environ | {"PYTHONPATH": home, "OPENBLAS_NUM_THREADS": "1"}
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=environment,
                start_new_session=True,
            )
            assert self._child.stdout
            if (
                greeting := json.loads(
                    self._child.stdout.readline() or '"the reader could not start"'
                )
            ) is not None:
                raise LibraryError(greeting)
        return self._child

    def read(self, path: Path) -> Outcome:
        before = fingerprint(path)
        # A child may be killed through no fault of the file, so a crash gets a second try.
        for _ in range(2):
            child = self.start()
            assert child.stdin and child.stdout
            with suppress(OSError, ValueError):
                print(json.dumps(str(path)), file=child.stdin, flush=True)
                answer = json.loads(child.stdout.readline())
                if isinstance(answer, str):
                    return Outcome(path, before if os.access(path, os.R_OK) else "", error=answer)
                return Outcome(path, before, Transcript.from_dict(answer))
            status = child.wait()
        self.start()  # Raises if the deaths were our own doing.
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Outcome(path, before, error=f"{path}: it crashed the decoder ({cause})")

    def close(self) -> None:
        self._closed = True
        self._discard_child()

    def _discard_child(self) -> None:
        if child := self._child:
            child.kill()
            child.wait()
            for pipe in filter(None, (child.stdin, child.stdout)):
                with suppress(OSError):
                    pipe.close()


def _serve(settings: str) -> None:
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(json.loads(line))
        os._exit(0)  # The parent is gone: do not finish a long file for nobody.

    def answer(value: object) -> None:
        print(json.dumps(value), flush=True)

    threading.Thread(target=listen, daemon=True).start()
    try:
        extractor = vidtext.Extractor(**json.loads(settings))
        extractor.stages  # noqa: B018
    except VidtextError as error:
        answer(str(error))
        os._exit(1)
    answer(None)
    while path := requests.get():
        try:
            answer(extractor.extract(path).to_dict())
        except VidtextError as error:
            answer(str(error))
        except Exception as error:
            answer(f"{path}: {error!r}")


if __name__ == "__main__":
    _serve(sys.argv[1])
