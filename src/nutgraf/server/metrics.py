"""Prometheus metrics: requests by route and status, their latency, and how full each lane is."""

import time
from collections.abc import Collection, Sequence
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nutgraf.server.lanes import Lane


class Metrics:
    def __init__(self, lanes: Sequence[Lane]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "nutgraf_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "nutgraf_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        taken = Gauge(
            "nutgraf_places_taken", "Requests running or waiting.", ["lane"], registry=registry
        )
        for lane in lanes:
            taken.labels(lane.name).set_function(partial(getattr, lane, "n_taken"))


class Meter:
    """Middleware that records each answer. Unknown paths share a label, to bound the series."""

    def __init__(self, app: ASGIApp, *, metrics: Metrics, routes: Collection[str]) -> None:
        self.app = app
        self.metrics = metrics
        self.routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        route = scope["path"] if scope["path"] in self.routes else "other"
        started = time.perf_counter()

        def record(status: int) -> None:
            self.metrics.requests.labels(route, status).inc()
            self.metrics.seconds.labels(route).observe(time.perf_counter() - started)

        async def record_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                record(message["status"])
            await send(message)

        try:
            await self.app(scope, receive, record_and_send)
        except Exception:
            record(500)
            raise
