"""What a student is told about a class whose members cannot be used."""

import pytest

from tests.support.kinds import judging, terminal
from tests.support.samples import exercise_of, one_function

BOX = """
class Box:
    def __init__(self, size): self.size = size
    def area(self, times=1): return self.size * times
    def areas(self): return [self.size]
    def __eq__(self, other): return self.size == other.size
    def __add__(self, other): return Box(self.size + other.size)
    def __iter__(self): return iter([self.size])
    def __str__(self): return "box"
"""
CASES = """
    @cases("Box")
    def one(rng):
        a, b = new(1), new(1)
        steps = [a.do("area", times=2), a.do("areas"), a.do("__eq__", b), a.do("__iter__")]
        yield script(a, b, *steps, a.do("__str__"), a.do("__add__", b).read("size"))
"""
AREA = "    def area(self, times=1): return self.size * times\n"


@pytest.fixture(scope="module")
def boxes(sandbox):
    with judging(sandbox, exercise_of("[classes.Box]", BOX, CASES)) as judge:
        yield judge


@pytest.mark.parametrize(
    ("source", "hint", "line"),
    [
        (BOX.replace("__str__", "show"), "no_such_member", None),  # not `__iter__` misspelt
        (BOX.replace(AREA, ""), "no_such_member", None),  # nor `areas`
        (BOX.replace("__str__", "str"), "misspelt_member", 9),
        (BOX.replace("__init__", "__int__"), "misspelt_member", 3),
        (BOX.replace(AREA, "") + AREA.lstrip(), "method_outside", 9),
        (BOX.replace("self.size = size\n", "\n        self.size = size\n    "), "method_nested", 5),
        (BOX.replace("self.size = size", "size = size"), "self_left_out", 3),
        (BOX.replace("self.size = size", "self.size = self.area = size"), "method_hidden", 3),
        (BOX.replace(AREA, f"    @property\n{AREA}"), "method_is_property", 4),
        (BOX.replace("self.size * times", "size * times"), "attribute_without_self", None),
        (BOX.replace("self.size * times", "sise * times"), "undefined_name", None),
        (BOX.replace("times", "n"), "keyword_not_taken", 4),
        (BOX.replace("__eq__", "same"), "no_equality", None),
        (BOX.replace("==", "!="), None, None),
        (BOX.replace("iter([self.size])", "[self.size]"), "iterator_needed", None),
        (BOX.replace('return "box"', 'print("box")'), "printed_not_returned", 9),
        (BOX.replace("return Box(", "return ("), "wrong_type", None),
        (BOX.replace("class Box", "class box"), "misspelt_class", 2),
        (BOX + "Box = Box(1)", "class_name_reused", 10),
        ("if __name__ == '__main__':" + BOX.replace("\n", "\n "), "class_indented", 2),
    ],
    ids=lambda value: "" if "\n" in str(value) else value,
)
def test_the_slip_is_named_with_its_line(boxes, source, hint, line):
    said = boxes(source).functions[0].hint
    assert (said and said.id, said and said.line and said.line.number) == (hint, line)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("_init_", "misspelt_member"),
        ("init", "misspelt_member"),
        ("__innit__", "misspelt_member"),
        ("prepare", None),
    ],
)
def test_a_misspelt_init_without_arguments_is_named(judge_for, name, hint):
    source = "class Box:\n def __init__(self): self.n = 1\n def get(self): return self.n"
    cases = '@cases("Box")\ndef one(rng): yield script(new(), do("get"))'
    judge = judge_for(exercise_of("[classes.Box]", source, cases))
    said = judge(source.replace("__init__", name)).functions[0].hint
    assert (said and said.id) == hint


def test_a_failure_that_methods_share_is_told_once(judge_for):
    judge = judge_for(exercise_of("[classes.Box.methods]\narea = 1\nareas = 1", BOX, CASES))
    shown = terminal(judge(BOX.replace("__init__", "_init_")))
    assert "✗ Box.area, Box.areas\n" in shown and shown.count("did you mean") == 1


def test_a_parameter_that_a_call_leaves_out_needs_a_default(judge_for):
    judge = judge_for(one_function("f", "def f(a, by=1): return a + by", "[(1,), (1, 2)]"))
    hint = judge("def f(a, by): return a + by").functions[0].hint
    assert (hint.id, hint.values) == ("needs_default", {"names": "by"})
