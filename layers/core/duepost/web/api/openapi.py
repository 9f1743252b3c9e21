"""The OpenAPI description, generated from the routes and their types."""

import re
from functools import cache
from typing import Any

import msgspec

from duepost.model.requests import SHORTHANDS, ContentInput
from duepost.web.api.routing import MAX_IDEMPOTENCY_KEY, ROUTES, Route
from duepost.web.problems import MEDIA_TYPE, ProblemDocument

_REFERENCE = "#/components/schemas/{name}"
_HEADERS = {
    "idempotency_key": {
        "name": "Idempotency-Key",
        "in": "header",
        "description": "A repeat with the same key changes nothing. Another body is a conflict.",
        "schema": {"type": "string", "maxLength": MAX_IDEMPOTENCY_KEY},
    },
    "revision": {
        "name": "If-Match",
        "in": "header",
        "description": "The post's revision, in quotes. If it has changed, the reply is 412.",
        "schema": {"type": "string"},
    },
}


@cache
def description() -> dict[str, Any]:
    used = [shape for route in ROUTES for shape in (route.accepts, route.hints["return"]) if shape]
    shapes = [ProblemDocument, *used]
    references, schemas = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    schema_of = dict(zip(shapes, references, strict=True))
    for shape in {ContentInput, *shapes}:
        if isinstance(shape, type) and issubclass(shape, ContentInput):
            _allow_shorthands(schemas[shape.__name__]["properties"])
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schema_of)
    return {
        "openapi": "3.1.0",
        "info": {"title": "duepost", "version": "1", "description": "Scheduled posts for Threads."},
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _allow_shorthands(properties: dict[str, Any]) -> None:
    for name in SHORTHANDS.keys() & properties.keys():
        short = {
            "type": "string",
            "description": f"Just the item's `{SHORTHANDS[name]}`.",
        }
        properties[name]["items"] = {"anyOf": [properties[name]["items"], short]}


def _operation(route: Route, schema_of: dict[Any, dict[str, Any]]) -> dict[str, Any]:
    def content(shape: Any, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": schema_of[shape]}}}

    summary, _, more = route.summary.partition("\n\n")
    operation = {
        "operationId": route.view.__name__,
        "summary": summary,
        "description": f"{more}\n\nNeeds the {route.role} role or a higher one.".strip(),
        "parameters": _parameters(route),
        "responses": {
            str(route.status): {"description": "Done.", **content(route.hints["return"])},
            "default": {"description": "A problem.", **content(ProblemDocument, MEDIA_TYPE)},
        },
    }
    if not route.accepts:
        return operation
    required = any(field.required for field in msgspec.structs.fields(route.accepts))
    return operation | {"requestBody": {"required": required, **content(route.accepts)}}


def _parameters(route: Route) -> list[dict[str, Any]]:
    parameters: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    if query := route.hints.get("query"):
        schema = msgspec.json.schema(query)["$defs"][query.__name__]
        parameters += [
            {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
            for name, field in schema["properties"].items()
        ]
    return parameters + [header for name, header in _HEADERS.items() if name in route.hints]
