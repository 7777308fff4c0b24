"""`grader export`."""

import sys
from pathlib import Path

from grader.cli.options import ALL_WELL, NOT_ALL
from grader.cli.output import tell
from grader.courses.assignments import find_assignment, parse_address
from grader.errors import InputError
from grader.exchange import gradebooks
from grader.exchange.filling import fill_and_mend_roster
from grader.exchange.gradebooks import Gradebook
from grader.settings import read_settings
from grader.store.database import Database


def export(
    address: str, name: str, into: Path | None, column: str, output: Path | None, encoding: str = ""
) -> int:
    if name.lower() not in list(Gradebook):
        raise InputError(f"--format is one of {', '.join(Gradebook)}")
    if column and not into:
        raise InputError("--column names a column of the sheet that you give with --into")
    if encoding and not into:
        raise InputError("--encoding is that of the sheet that you give with --into")
    form = Gradebook(name.lower())
    with Database(read_settings().database_url) as database:
        with database.reading() as session:
            assignment = find_assignment(session, parse_address(address), or_set=True)
        if into:
            sheet = into.read_bytes()
            made = fill_and_mend_roster(database, assignment, sheet, form, column, None, encoding)
        else:
            with database.reading() as session:
                made = gradebooks.export(session, assignment, form)
    filled = into and into.with_name(made.name_for(into.name))
    target = output or filled or Path(gradebooks.file_name(assignment, form))
    for remark in made.remarks:
        tell(remark)
    if str(target) == "-":
        sys.stdout.buffer.write(made.content)
    else:
        target.write_bytes(made.content)
        tell(f"Wrote {target}")
    return NOT_ALL if made.left_out else ALL_WELL
