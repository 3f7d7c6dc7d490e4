"""Prometheus metrics."""

import time
from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vidtext.errors import LibraryError
from vidtext.service.service import Service

_BUCKETS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    """Middleware that counts and times requests, in `registry`."""

    def __init__(self, app: ASGIApp, service: Service, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter(
            "vidtext_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "vidtext_request_seconds", "Time to answer.", ["route"],
            registry=registry, buckets=_BUCKETS,
        )  # fmt: skip
        self._open = Gauge("vidtext_requests_open", "Requests in progress.", registry=registry)
        registry.register(_Work(service))
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.monotonic(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._open.track_inprogress():
                await self._app(scope, receive, note_status)
        finally:
            # The pattern and not the path, so that clients cannot multiply the series.
            route = getattr(scope.get("route"), "path", "none")
            self._requests.labels(route, status).inc()
            self._seconds.labels(route).observe(time.monotonic() - began)


class _Work(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily(
            "vidtext_worker_deaths",
            "Worker processes that crashed or were killed during a call.",
            self._service.worker_deaths,
        )
        jobs = GaugeMetricFamily("vidtext_jobs", "Jobs on record.", labels=["status"])
        with suppress(LibraryError):  # The rest matters most while the database is down.
            counts = {"queued": 0, "running": 0} | self._service.uploads.counts()
            for status, count in counts.items():
                jobs.add_metric([status], count)
        yield jobs
