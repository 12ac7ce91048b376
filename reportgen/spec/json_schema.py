import json

from reportgen.spec.schema import Spec


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
    return json.dumps(schema | {"title": "reportgen spec"}, indent=2, ensure_ascii=False) + "\n"
