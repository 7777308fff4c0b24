"""How many disguised copies the similarity ranking finds, and how its time grows with the class.

With no arguments it takes the Hidato files in tests/data. Many of those have whole functions in
common, and compete with the copies for the first places. Otherwise give a JSON-lines file of real
solutions, each with its `source` and, if there are several exercises, its `question`.

A trial draws 80 different solutions, adds disguised copies of ten from the longest quarter, and
counts those that are paired with their original in the first 15 pairs. Nothing is run.
"""

import argparse
import ast
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from grader.similarity.ranking import ComparedFile, rank

_DATA = Path(__file__).parents[1] / "tests/data"
_CLASS, _COPIES, _FIRST = 80, 10, 15
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
_PADDING = ("spare = 0", "print('here')", "assert True", "notes = []", "done = False")


@dataclass(frozen=True)
class Disguise:
    """Each one also renames, reorders functions, adds docstrings and changes layout and quotes."""

    name: str
    insertions: int = 0
    respells: bool = False  # mirrors comparisons, and writes `+=` out
    restructures: bool = False  # swaps `if` and `else`, and names what is returned


_PLAIN = Disguise("renamed")
_EDITED = Disguise("edited", insertions=1, respells=True)
_HARD = Disguise("restructured", insertions=3, respells=True, restructures=True)


class Respelling(ast.NodeTransformer):
    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        return ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) == 1 and (mirrored := _MIRRORED.get(type(node.ops[0]))):
            return ast.Compare(node.comparators[0], [mirrored()], [node.left])
        return node


class Restructuring(ast.NodeTransformer):
    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        if not node.orelse:
            return node
        return ast.If(ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body)

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if node.value is None or isinstance(node.value, ast.Name | ast.Constant):
            return [node]
        return ast.parse(f"outcome = {ast.unparse(node.value)}\nreturn outcome").body


def disguised(source: str, disguise: Disguise, rng: random.Random) -> str:
    tree = ast.parse(source)
    if disguise.respells:
        Respelling().visit(tree)
    if disguise.restructures:
        Restructuring().visit(tree)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    blocks = [
        node.body
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
    ]
    for block in rng.choices(blocks, k=disguise.insertions):
        block.insert(rng.randrange(len(block)), ast.parse(rng.choice(_PADDING)).body[0])
    for function in functions:
        function.body.insert(0, ast.Expr(ast.Constant("My own work.")))
    rename(tree, rng)
    tree.body.reverse()
    return ast.unparse(ast.fix_missing_locations(tree)).replace("\n", "  # checked\n")


def rename(tree: ast.Module, rng: random.Random) -> None:
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = [node for node in nodes if isinstance(node, ast.arg)]
    chosen = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    chosen += [parameter.arg for parameter in parameters]
    new = {old: f"v{rng.getrandbits(32):x}" for old in chosen}
    for name in names:
        name.id = new.get(name.id, name.id)
    for parameter in parameters:
        parameter.arg = new[parameter.arg]


def read_questions(paths: list[Path]) -> dict[str, list[str]]:
    """The solutions that define a function, and differ in more than names, comments and layout."""
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            try:
                tree = ast.parse(row["source"])
            except SyntaxError:
                continue
            functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
            for function in functions:
                if ast.get_docstring(function) is not None:
                    del function.body[0]
            if functions:
                rename(tree, random.Random(0))
                question = str(row.get("question", "hidato"))
                questions[question].setdefault(ast.dump(tree), row["source"])
    return {question: list(sources.values()) for question, sources in questions.items()}


def size(source: str) -> int:
    return sum(1 for _ in ast.walk(ast.parse(source)))


def copies_found(sources: list[str], disguise: Disguise, seed: int) -> int:
    rng = random.Random(seed)
    texts = rng.sample(sources, _CLASS)
    longest = sorted(range(_CLASS), key=lambda index: size(texts[index]))[-_CLASS // 4 :]
    planted = set()
    for original in rng.sample(longest, _COPIES):
        planted.add((original, len(texts)))
        texts.append(disguised(texts[original], disguise, rng))
    ranked = rank([ComparedFile(text) for text in texts], limit=_FIRST)
    return len(planted & {(pair.one, pair.other) for pair in ranked})


def generated(sources: list[str], rng: random.Random) -> Iterator[str]:
    """Two solutions each, edited at random, so that a large class is not a few repeated files."""
    while True:
        yield disguised("\n".join(rng.sample(sources, 2)), rng.choice([_EDITED, _HARD]), rng)


def seconds(texts: list[str]) -> float:
    start = time.process_time()
    rank([ComparedFile(text) for text in texts])
    return time.process_time() - start


def report_growth(name: str, texts: list[str]) -> None:
    few, many = seconds(texts[:200]), seconds(texts)
    print(f"{name}: 200 files {few:.2f} s of CPU, 2,000 {many:.2f} s, {many / few:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=100, help="of the first trial")
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    paths = [options.solutions] if options.solutions else sorted(_DATA.glob("hidato*.jsonl"))
    questions = read_questions(paths)

    seeds = range(options.seed, options.seed + options.trials)
    for question, sources in questions.items():
        if len(sources) < _CLASS:
            print(f"question {question}: fewer than {_CLASS} different solutions")
            continue
        for disguise in (_PLAIN, _EDITED, _HARD):
            found = [copies_found(sources, disguise, seed) for seed in seeds]
            print(
                f"question {question}, {disguise.name}: {mean(found):.1f} of {_COPIES} found, "
                f"at worst {min(found)}, nine or more in "
                f"{sum(count >= 9 for count in found)} of {len(found)} trials"
            )

    sources = max(questions.values(), key=len)
    texts = generated(sources, random.Random(options.seed))
    report_growth("different", [next(texts) for _ in range(2000)])
    report_growth("identical", [max(sources, key=size)] * 2000)


if __name__ == "__main__":
    main()
