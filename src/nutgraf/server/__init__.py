"""The HTTP service and web page behind `nutgraf serve`."""

from nutgraf.errors import require_extra

require_extra("serve", "fastapi", "prometheus_client", "python_multipart", "uvicorn")
