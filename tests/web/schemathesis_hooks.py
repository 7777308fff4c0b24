"""Tells Schemathesis a rule that the API's schema gives only in words."""

import gc

import schemathesis

# As in conftest.py: every full collection of garbage would walk through all that is imported.
gc.freeze()
gc.set_threshold(50_000)


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """A submission has one content. Left to chance, nearly all are refused for none or two."""
    shapes = raw_schema["components"]["schemas"]
    for shape in (shapes["NewSubmission"], shapes["ProjectFile"]):
        shape["properties"]["source"] = {"type": "string", "minLength": 1}
        shape["properties"]["content_base64"] = {"type": "string", "format": "byte", "minLength": 4}
        shape["oneOf"] = [{"required": ["source"]}, {"required": ["content_base64"]}]
    files = {"type": "array", "items": shapes["ProjectFile"], "minItems": 1, "maxItems": 1}
    shapes["NewSubmission"]["properties"]["files"] = files
    shapes["NewSubmission"]["oneOf"].append({"required": ["files"]})
