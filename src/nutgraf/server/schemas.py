"""The bodies of requests and answers. `Options` checks the values; these check the types."""

from typing import Annotated

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from nutgraf.options import Options, Order, Select

MAX_BATCH_TEXTS = 1_000
MAX_QUERY_CHARACTERS = 1_000

# Bodies are checked on the event loop, so listing a million faults would stall every other client.
MAX_FIELDS = 100
Text = str | Annotated[list[str], Field(fail_fast=True)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    sentences: int | None = Field(None, description="Exactly this many sentences.")
    words: int | None = Field(None, description="At most this many words.")
    ratio: float | None = Field(None, description="At most this share of the words.")
    query: str | None = Field(
        None, max_length=MAX_QUERY_CHARACTERS, description="Favour sentences that bear on this."
    )
    select: Select | None = Field(None, description="How to choose. By default the model says.")
    language: str | None = Field(None, description="A language code. By default it is detected.")
    order: Order = Field("document", description="The order of the summary's sentences.")
    include_document: bool = Field(False, description="Add `document` to the answer.")

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, body: object) -> object:
        if isinstance(body, dict) and len(body) > MAX_FIELDS:
            raise ValueError(f"there are more than {MAX_FIELDS} fields")
        return body

    def options(self) -> Options:
        return Options(
            sentences=self.sentences,
            words=self.words,
            ratio=self.ratio,
            query=self.query,
            select=self.select,
            language=self.language,
            order=self.order,
        )


class TextRequest(Settings):
    text: Text = Field(description="Raw text, or a list of sentences.")


class BatchRequest(Settings):
    texts: list[Text] = Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)


class FileRequest(Settings):
    model_config = ConfigDict(strict=False)  # A form's numbers arrive as strings.

    file: UploadFile


class DocumentAnswer(BaseModel):
    """What the summary was drawn from. Offsets count Unicode code points of `text`."""

    text: str
    spans: list[tuple[int, int]] = Field(description="The start and end of every sentence.")
    scores: list[float] = Field(description="The score of every sentence.")
    headings: list[tuple[int, int]] = Field(description="The start and end of every heading.")


class SentenceAnswer(BaseModel):
    text: str
    index: int = Field(description="Its place among the document's sentences, from 0.")
    start: int
    end: int
    score: float
    page: int | None = Field(None, description="Where it begins, in a PDF.")


class SummaryAnswer(BaseModel):
    source: str | None = Field(None, description="The name of an uploaded file.")
    summary: str = Field(description="One sentence a line.")
    sentences: list[SentenceAnswer]
    scorer: str
    language: str
    notices: list[str]
    document: DocumentAnswer | None = None


class ErrorAnswer(BaseModel):
    error: str


class BatchAnswer(BaseModel):
    results: list[SummaryAnswer | ErrorAnswer] = Field(description="In the order of `texts`.")
