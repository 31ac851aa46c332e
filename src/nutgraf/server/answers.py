"""JSON answers. Every failure, whoever raises it, is `{"error": "one line"}`."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nutgraf.errors import NutgrafError

_MAX_FAULTS_SHOWN = 3


def answer(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, since a client's string may hold a lone surrogate that UTF-8 cannot.
    return Response(json.dumps(content), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"error": message}, status, headers)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(NutgrafError)
    async def bad_input(request: Request, error: NutgrafError) -> Response:
        return refusal(422, str(error))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, UnicodeDecodeError):
            return refusal(400, "the body is not UTF-8; send a file to /v1/summarize/file")
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def bad_body(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.__cause__, json.JSONDecodeError):
            return refusal(400, f"the body is not JSON: {error.__cause__}")
        if isinstance(error.body, bytes):
            return refusal(415, "send JSON with the header Content-Type: application/json")
        faults: dict[str, str] = {}
        for fault in error.errors()[:_MAX_FAULTS_SHOWN]:
            faults.setdefault(_field_name(fault["loc"]), fault["msg"])
        return refusal(422, "; ".join(f"{field}: {reason}" for field, reason in faults.items()))

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> Response:
        # uvicorn logs the traceback and then closes the connection.
        return refusal(500, "the server failed; its log has the cause", {"Connection": "close"})


def _field_name(location: tuple[str | int, ...]) -> str:
    """("body", "texts", 2, "str") is texts[2]: the last part only names a branch of a union."""
    name, *rest = location[1:] or location
    return f"{name}" + "".join(f"[{part}]" for part in rest if isinstance(part, int))
