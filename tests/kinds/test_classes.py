"""Classes, graded by scripts of steps."""

import pytest

from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.inside.script_examples import script_of
from tests.support.kinds import STACK_SOURCE, judging, stack
from tests.support.samples import exercise_of

SHARED = STACK_SOURCE.replace(
    "self.size, self._items = size, []", "self.size = size\n\n    _items = []"
)
BY_METHOD = """
[classes.Stack.methods]
push = { points = 2, needs = ["__len__"] }
pop = { points = 3, needs = ["push"] }
size = 1
"""


@pytest.fixture(scope="module")
def whole(sandbox):
    with judging(sandbox, stack()) as judge:
        yield judge


def pasted(source, lines):
    """What the last line gives in plain Python."""
    namespace, (*earlier, last) = {}, lines.split("\n")
    exec("\n".join([source, *earlier]), namespace)
    try:
        return repr(eval(last, namespace))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


@pytest.mark.slow
def test_other_insides_are_right(whole):
    source = """
        class Stack(list):
            def __init__(self, most): self.most = most
            size = property(lambda self: self.most)
            def push(self, x):
                if len(self) == self.most: raise OverflowError
                self.append(x)
            def __add__(self, other):
                both = Stack(self.most + other.most)
                both.extend([*self, *other])
                return both
        demo = Stack(1)
        print(demo.pop())
    """
    assert whole(source).score == 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "lines", "hint"),
    [
        (STACK_SOURCE.replace(">=", ">"), 3, None),
        (SHARED, 4, "shared_between_objects"),
        (STACK_SOURCE.replace("_items.pop()", "_items.pop(0)"), 4, None),
        (STACK_SOURCE.replace("__len__", "_len_"), 2, "misspelt_member"),
        (STACK_SOURCE.replace("def pop(self)", "def remove(self)"), 2, "no_such_member"),
        (STACK_SOURCE.replace("def pop(self)", "def pop()"), 2, "method_parameters"),
        (STACK_SOURCE.replace("return self._items.pop()", "self._items.pop()"), 3, "no_return"),
        (STACK_SOURCE.replace("self.size + other.size", "self.size"), 4, None),
    ],
    ids=["bound", "shared", "queue", "misspelt", "absent", "self", "return", "operator"],
)
def test_a_fault_is_shown_in_a_few_lines_that_give_the_same_when_pasted(whole, source, lines, hint):
    [function] = whole(source).functions
    example = function.counterexample
    assert (function.score, len(example.call.split("\n"))) == (0, lines), example.call
    assert pasted(source, example.call) == example.got
    assert pasted(STACK_SOURCE, example.call).startswith(example.expected)
    assert (function.hint and function.hint.id) == hint


@pytest.mark.slow
def test_a_line_that_rightly_raises_can_be_pasted_too(whole):
    source = STACK_SOURCE.replace(
        'raise OverflowError("full")', "self.size += 1; raise OverflowError"
    )
    example = whole(source).functions[0].counterexample
    assert "except OverflowError: pass" in example.call
    assert pasted(source, example.call) == example.got


def test_an_empty_or_absent_class_earns_nothing(whole):
    assert whole("class Stack: pass").score == 0
    [absent] = whole("class stack: pass").functions
    assert (absent.status, absent.problem.id) == ("missing", "missing_class")


@pytest.mark.slow
def test_each_method_has_its_own_points(judge_for):
    judge = judge_for(stack(BY_METHOD))
    verdict = judge(STACK_SOURCE.replace("_items.pop()", "_items.pop(0)"))
    scores = [(each.written, each.kind, each.score) for each in verdict.functions]
    assert scores == [
        ("Stack.push", "method", 2),
        ("Stack.pop", "method", 0),
        ("Stack.size", "method", 1),
    ]
    _, pop, _ = judge(STACK_SOURCE.replace(">=", ">")).functions
    assert [(note.id, note.values) for note in pop.notes] == [
        ("methods_first", {"helpers": "push"})
    ]


@pytest.mark.slow
def test_a_known_mistake_is_a_subclass_whose_own_variables_start_afresh(judge_for):
    mistakes = """
        from reference import Stack

        @mistake("Stack", en="All your stacks have one list.")
        class OneList(Stack):
            _items = []

            def __init__(self, size):
                self.size = size
    """
    assert judge_for(stack(mistakes=mistakes))(SHARED).functions[0].hint.id == "OneList"


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["", "table = sorted(range(300_000), key=str)"])
def test_a_counter_in_the_class_starts_anew_for_each_script(judge_for, opening):
    source = """
        class Ticket:
            issued = 0
            def __init__(self):
                Ticket.issued += 1
                self.number = Ticket.issued
    """
    cases = """
        @cases("Ticket")
        def several(rng):
            for count in range(1, 4):
                yield script(*(new() for _ in range(count)), read("number"))
    """
    judge = judge_for(exercise_of("[classes.Ticket]", source, cases))
    assert judge(f"{source}\n        {opening}").status == "correct"


def test_functions_take_and_return_objects(judge_for):
    source = """
        class Point:
            def __init__(self, x): self.x = x
        def leftmost(points): return {}(points, key=lambda point: point.x)
    """
    cases = """
        @cases("leftmost")
        def three(rng):
            for _ in range(9):
                yield call([use("Point", x) for x in rng.sample(range(9), 2)])
    """
    judge = judge_for(exercise_of("[functions.leftmost]", source.format("min"), cases))
    assert judge(source.format("min")).status == "correct"
    example = judge(source.format("max")).functions[0].counterexample
    assert example.call.endswith("\nleftmost([a, b])")
    assert {example.expected, example.got} == {"a", "b"}


def test_a_doctest_becomes_a_script(judge_for):
    source = '''
        class Box:
            """
            >>> box = Box()
            >>> box.content = 7
            >>> 7 in box
            True
            """
            def __contains__(self, item): return item == self.content
    '''
    cases = '@cases("Box")\ndef bare(rng): yield new()'
    judge = judge_for(exercise_of("[classes.Box]", source, cases))
    example = judge(source.replace("item ==", "item !=")).functions[0].counterexample
    assert example.call == "a = Box()\na.content = 7\n7 in a"


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("(1,)", "a class takes steps"),
        ("script(do('pop'))", "start with new"),
        ("new()", "not a possible call"),
        ("script(new(1), do('peek'))", "AttributeError"),
        ("new(1).do('__add__', new(2))", "have a later step"),
    ],
)
def test_an_authors_slip_is_named(sandbox, case, cause):
    cases = f'@cases("Stack")\ndef one(rng): yield {case}'
    with pytest.raises(ExerciseError, match=cause):
        build_suite(sandbox, exercise_of("[classes.Stack]", STACK_SOURCE, cases))


def test_an_example_of_another_class_is_no_case_of_this_one():
    lines = ["Other(3).area()", "part = Other(1)", "Own(part).area()"]
    found = script_of([(line, False) for line in lines], {"Own"}, {"Other"})
    assert [step.member or step.target for step in found.steps] == ["Other", "*", "area"]
