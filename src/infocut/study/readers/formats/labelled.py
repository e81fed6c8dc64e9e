"""Read an SPSS, Stata or SAS file, with its value labels, declared missing values, date formats and weight."""

import mmap
import re
from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from ....errors import InputError, format_option
from ...options import ReadOptions
from ...text import Text, format_number
from ..columns import Column, Sheet, check_row_count, create_header_error, find_header, format_time
from ..parsing import round_to_grid

READERS: dict[str, Any] = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".por": pyreadstat.read_por,
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}
SPSS_EPOCH, EPOCH, DAY = "1582-10-14", "1960-01-01", 86_400
# A pattern for display formats, their epoch (None for a duration), and the seconds in a stored unit.
SPSS_TIME_FORMATS = [("[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", SPSS_EPOCH, 1), ("[DM]?TIME", None, 1)]
TIME_FORMATS = [
    ("%-?t[cC]", EPOCH, 0.001),
    (r"(DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601D[TN])[\d.]*$", EPOCH, 1),
    (r"%-?t?d|((WEEK)?DATE|(MMDDYY|DDMMYY|YYMMDD)[A-Z]?|(E|B|IS)8601DA)[\d.]*$", EPOCH, DAY),
    (r"(TIME|HHMM|TOD)[\d.]*$", None, 1),
]
FLOAT32_TOLERANCE = 1e-3  # of the last decimal place
SPSS_ENCODING_RECORD = rb"(?s)\x07\0\0\0\x14\0\0\0\x01\0\0\0(.)\0\0\0([\w-]+)"
SPSS_END_OF_DICTIONARY, SPSS_WEIGHT_INDEX = b"\xe7\x03\0\0\0\0\0\0", slice(76, 80)
SPSS_SEGMENT_BYTES, SPSS_SEGMENT_SLOTS = 252, 32  # of a long string


def _read_declarations(path: Path) -> tuple[str | None, int]:
    """Return the encoding, unless it is left to pyreadstat, and the slot of SPSS's weight variable (0 for none)."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[:3] != b"$FL":  # Stata declares UTF-8 from its format 118 on, and a SAS transport file nothing
            is_utf8 = (
                re.match(rb"<stata_dta><header><release>(11[89]|12)", content[:64]) or path.suffix.lower() == ".xpt"
            )
            return "utf-8" if is_utf8 else None, 0
        dictionary = content[: content.find(SPSS_END_OF_DICTIONARY)]
    record = re.search(SPSS_ENCODING_RECORD, dictionary)
    encoding = record[2][: record[1][0]].decode() if record else "cp1252"
    return encoding, int.from_bytes(dictionary[SPSS_WEIGHT_INDEX], "little")


def _find_variable(storage_widths: dict[str, int], slot: int) -> str:
    """Return the variable at an 8-byte ``slot`` of an SPSS record, counted from 1."""
    for variable, width in storage_widths.items():
        segment_count = (width - 1) // SPSS_SEGMENT_BYTES if width > 255 else 0
        slot -= segment_count * SPSS_SEGMENT_SLOTS + ceil((width - segment_count * SPSS_SEGMENT_BYTES) / 8)
        if slot <= 0:
            return variable
    raise LookupError("the weight variable does not exist")


def _create_column(
    name: str, variable: str, cells: list[Any], metadata: Any, time_formats: list, decode: Callable[[str], str]
) -> Column:
    row_numbers, storage_type = np.arange(1, len(cells) + 1), metadata.readstat_variable_types[variable]
    labels = {
        decode(code).strip() if isinstance(code, str) else format_number(code): decode(label)
        for code, label in metadata.variable_value_labels.get(variable, {}).items()
    }
    if storage_type == "string":
        return Column(name, Text.from_list([decode(cell or "") for cell in cells]), row_numbers, None, labels)
    numbers = np.array(cells, dtype=float)
    for pattern, epoch, unit in time_formats:
        if re.match(pattern, metadata.original_variable_types[variable] or ""):
            times = ["" if cell is None else format_time(cell * unit, epoch) for cell in cells]
            return Column(name, Text.from_list(times), row_numbers)
    distinct, indices = np.unique(numbers, return_inverse=True)
    if storage_type == "float":  # single precision: Stata's 12.4 must stay 12.4
        shortest = Text.from_list(distinct.astype(np.float32).astype(str).tolist())
        distinct = round_to_grid(shortest.parse_floats(), shortest.lengths >= len("0.3000001"), FLOAT32_TOLERANCE)
    text = Text.from_list(np.array(list(map(format_number, distinct.tolist())), object)[indices].tolist())
    return Column(name, text, row_numbers, distinct[indices], labels)


def read_labelled(path: Path, names: Sequence[str], options: ReadOptions) -> Sheet:
    """Rows are numbered from 1, as in the data editor."""
    suffix, settings = path.suffix.lower(), {"output_format": "dict", "disable_datetime_conversion": True}

    def decode(text: str) -> str:
        return text.encode("latin-1").decode(encoding, "backslashreplace") if encoding else text

    try:
        encoding, weight_slot = _read_declarations(path)
        if encoding:
            settings["encoding"] = "ISO-8859-1"  # keeps the bytes, so that an invalid one in unused text does no harm
        metadata = READERS[suffix](path, metadataonly=True, **settings)[1]
        check_row_count(path.name, metadata.number_rows or 0)
        head = [(0, list(map(decode, metadata.column_names)))]
        if not (header := find_header(head, names, len(options.score))):
            raise create_header_error(path.name, [head], names)
        if weight_slot and not options.count:
            weight = decode(_find_variable(metadata.variable_storage_width, weight_slot))
            raise InputError(
                f"{path.name} is weighted by {weight!r}. Give {format_option('count', weight)} if that counts "
                "subjects, or `count none` to take each row as one subject."
            )
        variables = [metadata.column_names[index] for index in header.indices]
        data = READERS[suffix](path, usecols=variables, **settings)[0]
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, LookupError, ValueError) as error:
        raise InputError(f"{path.name} is not a readable {suffix} file ({error}). Save it again, or as CSV.") from None
    time_formats = SPSS_TIME_FORMATS if suffix in (".sav", ".zsav", ".por") else TIME_FORMATS
    columns = [
        _create_column(name, variable, data[variable], metadata, time_formats, decode)
        for name, variable in zip(header.names, variables, strict=True)
    ]
    return Sheet(columns, remarks=["Values that the file declares missing are blanks."])
