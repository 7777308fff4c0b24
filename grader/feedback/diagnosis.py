"""A diagnosis as sentences. *When* is put together from clauses, in the reader's language."""

from dataclasses import replace

from grader.feedback.catalogue import entries, word
from grader.judging.verdict import Diagnosis, FunctionVerdict, Message, NearCase, When
from grader.language import Language


def when_message(when: When, language: Language) -> Message:
    """Only the catalogue's words and Python names become part of its template."""
    joint = f" {word('label.or' if when.either else 'label.and', language)} "
    clauses, values = [], {}
    for number, clause in enumerate(when.clauses):
        inputs = {key: _input(clause.values[key], language) for key in "ab" if key in clause.values}
        template = entries()["trait"][clause.id][language]
        clauses.append(template.format(**inputs, value=f"{{value{number}}}"))
        values[f"value{number}"] = clause.values.get("value", "")
    frame = "label.exactly_when" if when.exactly else "label.only_when"
    frame = "label.when_as_seen" if when.as_seen else frame
    text = word(frame, language, condition=joint.join(clauses))
    return Message("when", values, authored={language: text})


def _input(label: str, language: Language) -> str:
    if not label.startswith("@"):
        return f"`{label}`"
    key, *numbers = label[1:].split()
    return word(f"input.{key}", language, **dict(zip(("line", "place"), numbers, strict=False)))


def near_message(near: NearCase) -> Message:
    if near.call:
        return Message("near_call", {"call": near.call, "answer": near.answer})
    texts = {"stdin": near.stdin.rstrip("\n"), "answer": near.answer}
    return Message("near_input", {key: text.replace("\n", " ⏎ ") for key, text in texts.items()})


def explanation(function: FunctionVerdict, language: Language) -> list[Message]:
    """The few sentences that help, in the order in which they are read, but for *where*."""
    diagnosis = function.diagnosis or Diagnosis()
    when = when_message(diagnosis.when, language) if diagnosis.when else None
    is_exception = diagnosis.values or (diagnosis.how and "code" in diagnosis.how.values)
    how = [diagnosis.place, diagnosis.how, diagnosis.values]
    said = [*how, when] if is_exception else [when, *how]
    near = function.counterexample and function.counterexample.near
    if near and not function.hint and not is_exception:
        said.append(near_message(near))
    return [each for each in said if each]


def where_messages(diagnosis: Diagnosis | None) -> list[Message]:
    """An opening, and then one for each line."""
    if not diagnosis or not (where := diagnosis.where):
        return []
    opening = Message("mended_by_one" if len(where.changes) == 1 else "mended_by_several")
    values = {"count": str(len(where.changes)), "helpers": ", ".join(where.helpers)}
    before = [Message("once_mended", values)] if where.helpers else []
    return [*before, replace(opening, values=values), *where.changes]
