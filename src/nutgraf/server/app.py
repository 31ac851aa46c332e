"""The application: routes, inside the lane gate, inside the token gate, inside the meter."""

from importlib import metadata

from fastapi import Depends, FastAPI, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from nutgraf.server.answers import explain_failures
from nutgraf.server.gate import LaneGate, TokenGate
from nutgraf.server.lanes import Limits, open_lanes
from nutgraf.server.metrics import Meter, Metrics
from nutgraf.server.page import page_routes
from nutgraf.server.routes import summary_routes
from nutgraf.summarizer import Summarizer


def create_app(summarizer: Summarizer, limits: Limits, token: str | None = None) -> FastAPI:
    # FastAPI's two documentation pages load their scripts from another host.
    app = FastAPI(
        title="nutgraf", version=metadata.version("nutgraf"), docs_url=None, redoc_url=None
    )
    lanes = open_lanes(limits)
    metrics = Metrics(lanes)
    page = page_routes()
    # This only tells OpenAPI about the token. TokenGate checks it.
    secured = [Depends(HTTPBearer(auto_error=False))] if token else []

    app.include_router(summary_routes(summarizer), dependencies=secured)

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers however busy the server is, and needs no token."""
        return {"status": "ok", "scorer": summarizer.scorer.name, "version": app.version}

    @app.get("/metrics", dependencies=secured, response_class=Response)
    async def prometheus_metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.router.routes.extend(page)
    explain_failures(app)

    app.add_middleware(LaneGate, lanes=lanes, read_seconds=limits.read_seconds)
    if token:
        open_paths = {"/health", "/openapi.json", *(route.path for route in page)}
        app.add_middleware(TokenGate, token=token, open_paths=open_paths)
    app.add_middleware(Meter, metrics=metrics, routes=set(app.openapi()["paths"]))
    return app
