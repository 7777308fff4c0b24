from typing import Any


def find(box: list[Any], thing: str) -> list[int] | None:
    for index, item in enumerate(box):
        if item == thing:
            return [index]
        if isinstance(item, list) and (route := find(item, thing)):
            return [index, *route]
    return None
