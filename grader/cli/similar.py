"""`grader similar`."""

from rich.table import Table
from rich.text import Text

from grader.cli.output import out, show_json
from grader.courses.assignments import find_assignment, parse_address
from grader.review.copies import NO_PROOF, compare_class
from grader.settings import read_settings
from grader.store.database import Database
from grader.text import count, one_line

_IN_THE_TABLE = 25


def show(assignment: str, as_json: bool) -> None:
    with Database(read_settings().database_url) as database:
        with database.reading() as session:
            found = find_assignment(session, parse_address(assignment))
        pairs, compared = compare_class(database, found)
    if as_json:
        for pair, one, other in pairs:
            students = sorted([one.student, other.student])
            show_json(
                {"students": students, "share": round(pair.share, 4), "wrong_alike": pair.functions}
            )
        return
    if not pairs:
        out.print(f"No two of {count(compared, 'file')} share anything rare.")
        return
    table = Table("share", "students", "", "same rare wrong answers", box=None, pad_edge=False)
    for pair, one, other in pairs[:_IN_THE_TABLE]:
        cells = (one.student, other.student, ", ".join(pair.functions))
        table.add_row(f"{pair.share:.2f}", *(Text(one_line(each)) for each in cells))
    out.print(table)
    out.print(f"\nCompared {count(compared, 'file')}. {NO_PROOF}")
