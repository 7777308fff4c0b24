"""Fuzzes a reader of hostile text: `python -m tests.bridge.fuzz wire|values [FLAGS]`."""

import contextlib
import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["grader"]):
    from grader.sandbox import values
    from tests.bridge import reading


def read_a_value(data):
    with contextlib.suppress(values.MalformedError):
        values.encode(values.decode(data.decode("latin-1")))


def parts_of(node):
    yield node
    for item in node if isinstance(node, list) else ():
        yield from parts_of(item)


def grafting(seeds):
    """Changed bytes are seldom JSON, so mostly a part of one message is put into another."""
    pool = [part for seed in seeds for part in parts_of(json.loads(seed))]
    pool += [*range(-1, 12), "yours", "class", "builtins", "BaseExceptionGroup", "SyntaxError"]

    def mutate(data, most, seed):
        rng = random.Random(seed)
        with contextlib.suppress(ValueError, IndexError, RecursionError):
            if rng.random() < 0.8:
                whole = json.loads(data)
                own = rng.choice([part for part in parts_of(whole) if isinstance(part, list)])
                place = rng.randrange(len(own) + 1)
                own[place : place + rng.choice([0, 1, 1])] = rng.choices(
                    pool, k=rng.choice([0, 1, 1])
                )
                return json.dumps(whole).encode()[:most]
        return atheris.Mutate(data, most)

    return mutate


def main(reader, *flags):
    samples = [*reading.PLAIN, *reading.OTHERS, values.Raised("E", "m", ("B",), ())]
    if reader == "wire":
        target, seeds = reading.read_as_the_tests_do, [reading.ends()[0].write(s) for s in samples]
    else:
        target, seeds = read_a_value, [values.encode(each).encode() for each in samples]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup(
            [reader, corpus, "-timeout=5", *flags], target, custom_mutator=grafting(seeds)
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
