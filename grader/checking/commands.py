"""What to type next about a surviving mutant, for an exercise that lies in a folder."""

import shlex
from dataclasses import replace
from pathlib import Path

from grader.checking.findings import Finding


def with_command(finding: Finding, folder: Path) -> Finding:
    if not finding.mutant:
        return finding
    words = shlex.join([str(folder), finding.mutant])
    if finding.case:
        lines = (*finding.case.splitlines(), "", f"To add this case: grader add-case {words}")
    else:
        lines = (f"If it is harmless: grader accept {words}",)
    return replace(finding, paste=lines)
