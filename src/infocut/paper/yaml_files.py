"""Read a YAML file as plain data and check it against a schema, with errors that name the file and the key."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from ..errors import InputError, suggest

MAX_BYTES = 1_000_000


class Entry(BaseModel):
    """A mapping in a params file, which allows only the keys that it declares."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _list_known_keys(entry: type[BaseModel] = Entry) -> list[str]:
    return [*entry.model_fields, *(key for child in entry.__subclasses__() for key in _list_known_keys(child))]


@lru_cache(8)
def _parse_yaml(content: bytes, schema: Any, as_text: bool) -> Any:
    return TypeAdapter(schema).validate_python(YAML(typ="base" if as_text else "safe", pure=True).load(content) or {})


def read_yaml(path: Path, schema: Any, *, as_text: bool = True) -> Any:
    """Return the checked contents of a file. Nothing in it is evaluated, and a repeated key is an error.

    With ``as_text`` every scalar is read as text for the schema to convert, so "0.10" keeps its printed precision.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is past the limit of {MAX_BYTES:,} bytes.")
        return _parse_yaml(path.read_bytes(), schema, as_text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except YAMLError as error:
        detail = " ".join(str(error).split("To suppress")[0].split())
        raise InputError(f"{path} is not valid YAML in UTF-8: {detail}") from None
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:5]:
            key, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = "unknown key." + suggest(str(problem["loc"][-1]), _list_known_keys())
            elif isinstance(problem["input"], str):
                message += f" (found {problem['input']!r})"
            problems.append(f"{path}: {key}: {message}")
        raise InputError("\n".join(problems)) from None
