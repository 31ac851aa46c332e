"""Fetching pretrained models by Hub id or folder."""

from typing import Any

from tokenizers import Tokenizer

from nutgraf.errors import NutgrafError


def fetch(auto_class: str, name: str, **options: Any) -> Any:
    """`transformers.<auto_class>.from_pretrained`, failing with one line."""
    import transformers

    try:
        return getattr(transformers, auto_class).from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise NutgrafError(f"cannot load the pretrained model '{name}': {reason}") from error


def fetch_tokenizer(name: str) -> Tokenizer:
    tokenizer: Tokenizer = fetch("AutoTokenizer", name).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
