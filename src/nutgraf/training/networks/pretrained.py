"""Fetching pretrained models by Hub id or folder."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from nutgraf.errors import NutgrafError


def fetch(auto_class: str, name: str, **options: Any) -> Any:
    """`transformers.<auto_class>.from_pretrained`, failing with one line."""
    import transformers

    with _reporting(f"cannot load the pretrained model '{name}'"), _quietly():
        return getattr(transformers, auto_class).from_pretrained(name, **options)


def fetch_tokenizer(name: str) -> Tokenizer:
    tokenizer: Tokenizer = fetch("AutoTokenizer", name).backend_tokenizer
    if tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
        # Given a configuration alone, transformers makes up a tokenizer that knows no word.
        raise NutgrafError(f"cannot load the pretrained model '{name}': it has no tokenizer files")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def fetch_weights(model: Any, name: str) -> None:
    try:
        model.load_state_dict(fetch("AutoModel", name).state_dict())
    except RuntimeError as error:
        raise NutgrafError(f"encoder.architecture does not fit the weights of '{name}'") from error


def model_config(architecture: Mapping[str, Any]) -> Any:
    from transformers import AutoConfig

    with _reporting("encoder.architecture is not valid"):
        return AutoConfig.for_model(**architecture)


def build_model(architecture: Mapping[str, Any]) -> Any:
    """A model with random weights, from a configuration alone."""
    from transformers import AutoModel
    from transformers.activations import NewGELUActivation

    with _reporting("encoder.architecture is not valid"):
        model = AutoModel.from_config(model_config(architecture))
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):
            model.set_submodule(name, _FusedGelu(module))
    return model


class _FusedGelu(nn.Module):
    """ALBERT's activation as one kernel. ONNX Runtime fuses only the written-out form."""

    def __init__(self, written_out: nn.Module) -> None:
        super().__init__()
        self.written_out = written_out

    def forward(self, states: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return cast(Tensor, self.written_out(states))
        return nn.functional.gelu(states, approximate="tanh")


@contextmanager
def _quietly() -> Iterator[None]:
    """For one call, drop the bar for loading weights, and the report on those that go unused.

    An encoder never uses its checkpoint's pretraining head. Missing weights are still reported,
    and downloads keep their bars.
    """
    from transformers.utils.logging import set_tqdm_hook

    def matters(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        return "LOAD REPORT" not in message or "MISSING" in message or "MISMATCH" in message

    logger = logging.getLogger("transformers.modeling_utils")
    logger.addFilter(matters)
    hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(hook)
        logger.removeFilter(matters)


@contextmanager
def _reporting(problem: str) -> Iterator[None]:
    try:
        yield
    except NutgrafError:
        raise
    except Exception as error:  # The Hub client and transformers share no class of error.
        reason = " ".join(str(error).strip().split("\n\n")[0].split())
        reason = reason.partition(". ")[0]
        raise NutgrafError(f"{problem}: {reason}") from error
