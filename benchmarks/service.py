"""Starts `vidtext serve` on loopback, for the tests and benchmarks."""

import re
import subprocess
import time
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from benchmarks.measure import VIDTEXT
from benchmarks.servers import wait_for


class Served:
    """It keeps its library, its uploads and its log in `folder`, and can be started again."""

    def __init__(self, folder: Path, *options: object, env: dict[str, str] | None = None) -> None:
        self.log, self.uploads, self._env = folder / "serve.log", folder / "library.db-uploads", env
        settings = ["--port", 0, "--db", folder / "library.db", *options]
        self._command = [*VIDTEXT, "serve", *map(str, settings)]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
        self.process.kill()
        self.process.wait()

    def start(self) -> None:
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self._command, stderr=log, env=self._env)
        wait_for(lambda: self.process.poll() is not None or "is at" in self.log.read_text())
        found = re.search(r"http://\S+(?=/)", self.log.read_text())
        assert found, self.log.read_text()
        self.url = found[0]
        self.client = httpx.Client(base_url=self.url, timeout=180, trust_env=False)

    def workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()

    def post(self, route: str, path: Path, **fields: object) -> httpx.Response:
        with path.open("rb") as file:
            return self.client.post(f"/v1/{route}", files={"file": file}, data=fields)

    def submit(self, path: Path, **fields: object) -> str:
        """Add a job, and return its address."""
        return self.post("jobs", path, **fields).raise_for_status().headers["location"]

    def ended(self, job: str) -> dict[str, Any]:
        for _ in range(1200):
            state = self.client.get(job).raise_for_status().json()
            if state["status"] not in ("queued", "running"):
                return state
            time.sleep(0.25)
        raise TimeoutError(f"{job} has not ended")
