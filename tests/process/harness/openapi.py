"""Holds the server to its own OpenAPI document."""

import functools
import json
import re
from pathlib import Path

import jsonschema

from .api import Api

DOCUMENT = json.loads((Path(__file__).parents[3] / "src/http/openapi.json").read_text())


def _inlined(node):
    if isinstance(node, list):
        return [_inlined(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _inlined(functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], DOCUMENT))
    return {name: _inlined(value) for name, value in node.items()}


PATHS = _inlined(DOCUMENT["paths"])


def _find_operation(method, path):
    for template, operations in PATHS.items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path.partition("?")[0]):
            return operations.get(method.lower())
    return None


def _validate(value, schema):
    """Also fails for a member that is not described."""
    jsonschema.Draft4Validator(schema).validate(value)
    parts = schema.get("allOf", [schema])
    members = {name: each for part in parts for name, each in part.get("properties", {}).items()}
    if members:
        assert value.keys() <= members.keys()
        for name in value.keys() & {name for name in members if "type" in members[name]}:
            if isinstance(value[name], list | dict):
                _validate(value[name], members[name])
    elif "items" in schema and value:
        _validate(value[0], schema["items"])


class CheckedApi(Api):
    """Fails unless each reply, and each request that succeeds, is as the document says."""

    def check(self, method, path, body, reply):
        operation = _find_operation(method, path)
        if operation is None:
            assert reply.status >= 400 or method == "HEAD", f"{method} {path} is not described"
            return
        response = operation["responses"].get(str(reply.status), operation["responses"]["default"])
        _validate(reply.json, response["content"][reply.headers["Content-Type"]]["schema"])
        if reply.status < 400 and isinstance(body, dict) and body:
            _validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
