"""Lets a text file with `>>>` examples grade, by way of a small pytest file that runs them."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from grader.exercises.inside.statements import without_fences
from grader.text import numbered, read_text

_RUNNER = '''"""Runs the examples as doctest does. Each paragraph of them is one test."""

import ast
import contextlib
import doctest
from pathlib import Path

import pytest

NAMES = {{}}
exec("from {module} import *", NAMES)


def paragraphs(file):
    found, end = [], None
    for example in doctest.DocTestParser().get_examples(Path(file).read_text()):
        if example.lineno != end:
            found.append(pytest.param([], id=f"{{file}}, line {{example.lineno + 1}}"))
        found[-1].values[0].append(example)
        end = example.lineno + (example.source + example.want).count("\\n")
    return found


def run(source):
    try:
        code = compile(source, "<example>", "eval")
    except SyntaxError:
        code = compile(source, "<example>", "single")
    return eval(code, NAMES)


@pytest.mark.parametrize("examples", [each for file in {files} for each in paragraphs(file)])
def test_examples(examples, capsys):
    for example in examples:
        flags = sum(flag for flag, is_on in example.options.items() if is_on)
        if flags & doctest.SKIP:
            continue
        value, want = None, example.want
        if example.exc_msg:
            with pytest.raises(Exception) as caught:
                run(example.source)
            capsys.readouterr()
            got = f"{{type(caught.value).__name__}}: {{caught.value}}".removesuffix(": ") + "\\n"
            kind, colon, words = example.exc_msg.partition(":")
            want = kind.rpartition(".")[2] + colon + words
            if flags & doctest.IGNORE_EXCEPTION_DETAIL:
                got, want = got.partition(":")[0].strip(), want.partition(":")[0].strip()
        else:
            value = run(example.source)
            got = capsys.readouterr().out + ("" if value is None else f"{{value!r}}\\n")
        if not doctest.OutputChecker().check_output(want, got, flags):
            with contextlib.suppress(ValueError, SyntaxError):  # as values, they read better
                assert value is None or value == ast.literal_eval(want)
            assert got == want
'''


def with_doctests(
    module: str, code: Mapping[str, str], data: Mapping[str, bytes]
) -> tuple[dict[str, str], dict[str, bytes]]:
    """The same files, with those that hold examples as text files, and a test that runs them."""
    others, examples = {}, {}
    for name, content in data.items():
        text = read_text(content) or ""
        if re.search(r"(?m)^[ \t]*>>> ", text):
            examples[f"{PurePath(name).stem}.txt"] = without_fences(text).encode()
        else:
            others[name] = content
    name = next(each for each in numbered("test_examples", "{}_{}") if f"{each}.py" not in code)
    runner = {f"{name}.py": _RUNNER.format(module=module, files=list(examples))} if examples else {}
    return {**code, **runner}, others | examples
