from typing import Any

from grader.authoring import mistake


@mistake(
    "find",
    en="You give up when the first inner box does not hold the thing. Go on with the items after"
    " it.",
    nl="Je geeft het op als het voorwerp niet in de eerste binnendoos zit. Zoek verder bij de "
    "elementen erna.",
)
def gives_up_after_one_box(box: list[Any], thing: str) -> list[int] | None:
    for index, item in enumerate(box):
        if item == thing:
            return [index]
        if isinstance(item, list):
            route = gives_up_after_one_box(item, thing)
            return [index, *route] if route else None
    return None
