"""The web page: a fixed set of static files, so no request ever names a path on disk."""

from pathlib import Path

from fastapi import Request, Response
from starlette.routing import Route

_FOLDER = Path(__file__).with_name("static")

# Python's own table comes from the registry on Windows, where a script may be text/plain.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def page_routes() -> list[Route]:
    return [_route(file) for file in sorted(_FOLDER.iterdir()) if file.suffix in _MEDIA_TYPES]


def _route(file: Path) -> Route:
    content = file.read_bytes()

    async def show(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    return Route("/" if file.name == "index.html" else f"/static/{file.name}", show)
