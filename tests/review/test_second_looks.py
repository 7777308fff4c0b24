"""A student's question, and its answer."""

from grader.people import privacy
from grader.store.models import SecondLook
from tests.support.sections import add_sections
from tests.support.site import COURSE, WORK, WRONG

ASK, QUESTIONS = f"{WORK}/attempts/1/second-look", f"{COURSE}/questions"


def test_a_question_on_a_line_is_answered_once_from_the_list(site):
    site.hand_in("ann", WRONG)
    for _ in range(2):
        assert "waiting for an answer" in site["ann"].form(
            ASK, line="1", question="Why <b>not</b>?"
        )
    assert "1 question waiting" in site["ta"].read(COURSE)
    assert "Why <b>not</b>?" in (listing := site["ta"].read(QUESTIONS)) and WRONG in listing
    assert "No student is waiting" in site["ta"].form(QUESTIONS, question=1, comment="It is n")
    refusal = site["prof"].form(QUESTIONS, question=1, comment="My own words", status=422)
    assert "someone else has answered" in refusal.lower() and "My own words" in refusal
    assert "new comment" in site["ann"].read(COURSE)
    assert "It is n" in (page := site["ann"].read(WORK)) and "My own" not in page


def test_who_may_ask_and_who_may_answer(lite):
    add_sections(lite, confined=True)
    lite.hand_in("bob", WRONG)
    lite["ann"].form(ASK, question="Not mine", status=404)
    assert "Kept text" in lite["bob"].form(ASK, line="9", question="Kept text", status=422)
    for number in range(4):
        lite["bob"].form(ASK, question=f"Q{number}", status=200 if number < 3 else 422)
    assert "No student is waiting" in lite["ta"].read(QUESTIONS)
    lite["ta"].form(QUESTIONS, question=1, comment="c", status=404)
    lite["stranger"].form("/courses/other/questions", question=1, comment="c", status=404)
    lite["prof"].form(QUESTIONS, question=1, comment="c")
    lite.set(held=True)
    assert "once the results are released" in lite["bob"].form(ASK, question="Q", status=422)

    lite["prof"].form(f"{COURSE}/people/merge", id_to_keep="ann", other_id="bob")
    ann = lite.id("ann")
    with lite.database.writing() as session:
        assert len(privacy.export_person(session, ann)["second_looks"]) == 3
        privacy.erase_person(session, ann)
    assert not lite.all(SecondLook.id)
