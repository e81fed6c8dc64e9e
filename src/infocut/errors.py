"""The errors that users see."""

import shlex
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and writes an option as `its_keyword`."""


class RunError(RuntimeError):
    """A notebook or the book could not be built. The message names the location."""


def format_option(keyword: str, value: object) -> str:
    """Write an option for an error message, with ``value`` quoted so that it can be pasted into a shell."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return f"`{keyword} {shlex.quote(text)}`"


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice nearest to a misspelt word, or "" if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
