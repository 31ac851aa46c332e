"""The papers' experiments as one resumable command. docs/study.md says how to run it."""

from nutgraf.errors import require_extra

require_extra("study", "matplotlib", "torch")
