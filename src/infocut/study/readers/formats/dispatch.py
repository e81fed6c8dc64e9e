"""Open a user's file with the reader for its format."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from ....errors import InputError, suggest
from ...options import ReadOptions
from ..columns import Sheet
lazy from .delimited import read_delimited
lazy from .labelled import read_labelled
lazy from .workbook import read_workbook

MAX_FILE_BYTES = 2 * 2**30
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
LABELLED_SUFFIXES = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
UNSUPPORTED_FORMATS = {
    **dict.fromkeys([".rds", ".rda", ".rdata"], "an R data file"),
    **dict.fromkeys([".zip", ".gz", ".bz2", ".xz", ".7z"], "a compressed archive"),
    **dict.fromkeys([".doc", ".docx", ".pdf", ".html"], "a document"),
    **{f".{name.lower()}": f"a {name} file" for name in ["Parquet", "Feather", "JSON", "Numbers", "JMP", "MAT"]},
}


def read_sheet(path: Path, names: Sequence[str], options: ReadOptions) -> Sheet:
    """Read the named columns: the status first, and then the scores."""
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            siblings = [sibling.name for sibling in path.parent.glob("*")]
            raise InputError(f"There is no file {path}.{suggest(path.name, siblings)}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path.name} is past the limit of 2 GiB. Save only the columns that you need.")
        if suffix in UNSUPPORTED_FORMATS:
            raise InputError(
                f"{path.name} is {UNSUPPORTED_FORMATS[suffix]}, which is not read. Save it as CSV or xlsx."
            )
        if suffix in WORKBOOK_SUFFIXES or zipfile.is_zipfile(path):
            return read_workbook(path, names, options)
        if options.sheet:
            raise InputError(f"`sheet` is for workbooks, and {path.name} is not one.")
        return (read_labelled if suffix in LABELLED_SUFFIXES else read_delimited)(path, names, options)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
