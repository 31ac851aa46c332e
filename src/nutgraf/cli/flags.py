"""The flags that several commands share."""

from typing import Annotated

from typer import Option

from nutgraf.options import Order, Select

Sentences = Annotated[int | None, Option(metavar="N", help="Exactly N sentences.")]
Words = Annotated[int | None, Option(metavar="N", help="At most N words.")]
Ratio = Annotated[float | None, Option(metavar="R", help="At most this share of the words.")]
Model = Annotated[
    str | None,
    Option(metavar="NAME", help="A folder, a Hub id, lead or lexrank. Default: the bundled model."),
]
Selector = Annotated[Select | None, Option(help="How to choose. Default: the model's own way.")]
Query = Annotated[str | None, Option(help="Favour the sentences that bear on this.")]
Language = Annotated[str | None, Option(metavar="CODE", help="Default: detected.")]
Ordering = Annotated[Order, Option(help="The order of the summary's sentences.")]
TextField = Annotated[str | None, Option(help="The field that holds the document.")]
SummaryField = Annotated[str | None, Option(help="The field that holds the reference summary.")]
