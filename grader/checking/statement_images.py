"""Finds the images of a statement that a student would not get to see."""

from collections.abc import Iterator

from grader.checking.findings import Finding, advice, failed
from grader.exercises.exercise import MAX_BYTES, Exercise
from grader.exercises.images import MAX_IMAGE_BYTES, ImageAddress, image_uses
from grader.text import one_line


def image_findings(exercise: Exercise) -> Iterator[Finding]:
    for file, line, address, alt in image_uses(exercise.texts):
        name = one_line(address.url if address.is_elsewhere else address.path, 100)
        about = f"{file}, line {line}: the image {name}"
        if problem := _problem(address, exercise):
            yield failed(f"{about} {problem}")
        if not alt:
            yield advice(
                f"{about} has no alt text. Describe it between the square brackets, for those who "
                "cannot see it."
            )


def _problem(address: ImageAddress, exercise: Exercise) -> str | None:
    if address.is_elsewhere:
        return "is on another site, and pages load nothing from those. Put a copy in the folder."
    if address.is_embedded or exercise.image_base64(address.path) is not None:
        return None
    if not address.is_in_folder:
        return 'must lie in the exercise\'s folder, as "graph.png" or "images/graph.png" do.'
    if not address.media_type:
        return "must be a png, jpg, gif, svg or webp file."
    return (
        "is missing from the exercise's folder, or too large: an image can have "
        f"{MAX_IMAGE_BYTES >> 20} MiB, and the whole exercise {MAX_BYTES >> 20} MiB."
    )
