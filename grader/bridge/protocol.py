"""The lines that the tests' child sends to the parent. The first byte says what follows."""

STEP = b">"  # a message for the student's child. The answer is its own, or None if it was stopped.
START = b"s"  # a test's id. The answer is None to leave it out, or else what it may do.
REPORT = b"r"  # a `TestReport` on that test, as JSON
FOUND = b"f"  # the ids of all tests. The answer is those that are wanted.
END = b"."

TESTS_SIDE = "grader.bridge.inside.running"
STUDENT_SIDE = "grader.bridge.inside.student_side"
WHOLE_FILE = "program"  # among the names that a test uses, if it runs the file from the top
MAX_MESSAGE_BYTES = 32 * 2**20


def qualified(module: str, name: str) -> str:
    """A top-level name on the student's side. Their only or first file has no `module` here."""
    return f"{module}:{name}" if module else name


def parted(name: str) -> tuple[str, str]:
    module, _, bare = name.rpartition(":")
    return module, bare
