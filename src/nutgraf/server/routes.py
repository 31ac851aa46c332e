"""The routes under /v1. Each hands its work to the threads of the request's lane."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Request, Response

from nutgraf.errors import NutgrafError
from nutgraf.server import schemas
from nutgraf.server.answers import answer
from nutgraf.summarizer import Summarizer
from nutgraf.text.sentences import Text


def summary_routes(summarizer: Summarizer) -> APIRouter:
    router = APIRouter(
        prefix="/v1",
        dependencies=[Depends(_refuse_settings_in_url)],
        responses={"default": {"model": schemas.ErrorAnswer, "description": "A refusal."}},
    )

    def summarized(text: Text, settings: schemas.Settings) -> dict[str, Any]:
        summary = summarizer.apply(text, settings.options())
        result = summary.to_dict()
        if settings.include_document:
            result["document"] = {
                "text": summary.document.text,
                "spans": summary.document.spans,
                "scores": summary.scores,
                "headings": summary.document.headings,
            }
        return result

    @router.post("/summarize", response_model=schemas.SummaryAnswer)
    async def summarize(body: schemas.TextRequest, request: Request) -> Response:
        """Summarize one text. With no length given, the model chooses."""
        return answer(await request.state.lane.run(summarized, body.text, body))

    @router.post("/summarize/batch", response_model=schemas.BatchAnswer)
    async def summarize_batch(body: schemas.BatchRequest, request: Request) -> Response:
        """Summarize many texts alike. One that fails gives an error in its place."""
        body.options()  # Bad options fail the request, not each text.
        results = []
        for text in body.texts:  # One at a time, so that other requests get their turns.
            try:
                results.append(await request.state.lane.run(summarized, text, body))
            except NutgrafError as error:
                results.append({"error": str(error)})
        return answer({"results": results})

    @router.post("/summarize/file", response_model=schemas.SummaryAnswer)
    async def summarize_file(
        body: Annotated[schemas.FileRequest, File()], request: Request
    ) -> Response:
        """Summarize an uploaded file. Offsets refer to the text that `include_document` gives."""
        if len((await request.form()).getlist("file")) > 1:
            raise NutgrafError("send one file at a time")
        data, name = await body.file.read(), body.file.filename or "upload"
        source = await request.state.lane.read(data, name)
        return answer(await request.state.lane.run(summarized, source, body))

    return router


async def _refuse_settings_in_url(request: Request) -> None:
    for name in request.query_params:
        if name in schemas.Settings.model_fields:
            raise NutgrafError(f"{name} goes in the body, not the URL")
