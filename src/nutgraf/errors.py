"""The one exception for mistakes that a user can put right."""

from importlib.util import find_spec


class NutgrafError(ValueError):
    """Bad input, options, data or model files. The message is one line that names the cause."""


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the install command unless every module of an optional extra is present."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise NutgrafError(
            f"this needs the '{extra}' extra ({missing[0]} is not installed): "
            f"run pip install '.[{extra}]' in nutgraf's folder"
        )
