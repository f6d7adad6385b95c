"""Judges `gatevet generate` with validators that are not its own, and times it beside Schemathesis.

Run it with the Python that has Schemathesis: `$GATEVET_SERVERS/schemathesis/bin/python bench/generate.py GATEVET`.
A second argument, `validity` or `speed`, picks one half. It fails if a value is judged wrong.
"""

import importlib
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import environment, gatevet, installed, program, table

jsonschema = importlib.import_module("jsonschema")

DRAFTS = {
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
KINDS = {
    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf": (int, float),
    "minLength maxLength pattern": (str,),
    "items prefixItems additionalItems contains minItems maxItems uniqueItems unevaluatedItems": (list,),
    "properties patternProperties additionalProperties required propertyNames minProperties maxProperties "
    "dependencies dependentRequired dependentSchemas unevaluatedProperties": (dict,),
}
# Reads {"schema", "values"} lines, and prints for each how many of the values are valid, formats included.
AJV = """
const drafts = [require('ajv'), require('ajv/dist/2020')];
for (const line of require('fs').readFileSync(0, 'utf8').trim().split('\\n')) {
  const {schema, values} = JSON.parse(line);
  const Ajv = drafts[String(schema.$schema).includes('draft-07') ? 0 : 1];
  const ajv = require('ajv-formats')(new Ajv({strict: false, logger: false, ownProperties: true}));
  const isValid = ajv.compile(schema);
  console.log(values.filter(value => isValid(value)).length);
}
"""


def generate(*options: str | Path) -> tuple[list[Any], str]:
    ran = subprocess.run([gatevet(), "generate", "--seed", "1", *options], capture_output=True, check=False)
    return [json.loads(line) for line in ran.stdout.splitlines()], ran.stderr.decode()


def tool_lists() -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each file, with the schema of each of its tools."""
    for path in sorted(installed("GATEVET_SHARED", "data/tool-lists").glob("*.json")):
        reply = json.loads(path.read_text())
        tools = reply if isinstance(reply, list) else reply.get("result", reply)["tools"]
        yield path, {tool["name"]: tool["inputSchema"] for tool in tools}


def by_python(schema: Any, values: list[Any]) -> list[int]:
    """How many errors each value has."""
    judge = jsonschema.validators.validator_for(schema)(schema)
    return [len(list(judge.iter_errors(value))) for value in values]


def by_ajv(groups: list[tuple[Any, list[Any]]]) -> list[int]:
    lines = "\n".join(json.dumps({"schema": schema, "values": values}) for schema, values in groups)
    counts = subprocess.check_output([program("node"), "-e", AJV], input=lines, text=True, env=environment())
    return [int(count) for count in counts.split()]


def judge_tools() -> bool:
    rows, is_right = [], True
    for options in ([], ["--systematic"], ["--invalid"], ["--invalid", "--systematic"]):
        groups, named = [], 0
        for path, schemas in tool_lists():
            lines, notes = generate("--tools", path, "--count", "200", *options)
            for name, schema in schemas.items():
                if values := [line["arguments"] for line in lines if line["tool"] == name]:
                    groups.append((schema, values))
                elif f"note: {name}: no constraint" in notes:
                    named += 1
                else:
                    is_right = False
        errors = int("--invalid" in options)
        count = sum(len(values) for _, values in groups)
        python = sum(by_python(schema, values).count(errors) for schema, values in groups)
        ajv = count - sum(by_ajv(groups)) if errors else sum(by_ajv(groups))
        is_right &= count == python == ajv
        rows.append([f"`{' '.join(options)}`" if options else "none", len(groups), named, count, python, ajv])
    table(
        ["options", "tools with values", "named as having no constraint", "values", "right by Python", "by Ajv"], rows
    )
    return is_right


def share_of_meant_type(schema: Any, values: list[Any]) -> float | None:
    """For a schema whose top has keywords about some type, and does not fix the type: the values of that type."""
    if not isinstance(schema, dict) or {"type", "enum", "const"} & schema.keys():
        return None
    meant = [kind for keywords, kinds in KINDS.items() if set(keywords.split()) & schema.keys() for kind in kinds]
    return sum(type(value) in meant for value in values) / len(values) if meant else None


def judge_suite(folder: Path) -> bool:
    rows, is_right = [], True
    for draft, uri in DRAFTS.items():
        files = sorted(installed("GATEVET_SHARED", f"data/json-schema-suite/{draft}").glob("*.json"))
        groups = [group for file in files for group in json.loads(file.read_text())]
        tried, passed, distinct, shares = 0, 0, [], []
        for group in (group for group in groups if any(test["valid"] for test in group["tests"])):
            schema = group["schema"] if isinstance(group["schema"], bool) else {"$schema": uri, **group["schema"]}
            (folder / "schema.json").write_text(json.dumps(schema))
            values, notes = generate("--schema", folder / "schema.json", "--count", "100")
            if "refers outside itself" in notes or "localhost:1234" in json.dumps(schema) and not values:
                continue
            try:
                valid = by_python(schema, values).count(0)
            except re.error:  # Python has no \p{...}.
                [valid] = by_ajv([(schema, values)])
            tried, passed = tried + 1, passed + (valid == 100)
            if valid != 100:
                print(f"wrong: {draft}: {group['description']} {notes}", file=sys.stderr)
                continue
            distinct.append(len({json.dumps(value) for value in values}))
            if (share := share_of_meant_type(schema, values)) is not None:
                shares.append(share)
        is_right &= tried == passed
        rows.append([draft, tried, passed, sorted(distinct)[len(distinct) // 2], f"{sum(shares) / len(shares):.0%}"])
    table(["draft", "schemas", "with 100 of 100 valid", "median distinct", "of the type that is constrained"], rows)
    return is_right


def distinct_by_schemathesis(schema: Any, count: int) -> int:
    schemathesis, hypothesis = importlib.import_module("schemathesis"), importlib.import_module("hypothesis")
    # In an OpenAPI document, a reference starts from the document's root.
    body = json.loads(json.dumps(schema).replace('"#/$defs/', '"#/components/schemas/'))
    body.pop("$schema", None)
    components = {"schemas": body.pop("$defs", {})}
    post = {"requestBody": {"required": True, "content": {"application/json": {"schema": body}}}, "responses": {}}
    info = {"title": "tool", "version": "1"}
    document = {"openapi": "3.1.0", "info": info, "paths": {"/": {"post": post}}, "components": components}
    seen: set[str] = set()

    def keep(case: Any) -> None:
        seen.add(json.dumps(case.body, sort_keys=True))

    test = hypothesis.given(schemathesis.openapi.from_dict(document)["/"]["POST"].as_strategy())(keep)
    hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=True,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )(test)()
    return len(seen)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def race(count: int = 50) -> None:
    rows = []
    for each in (count, 100 * count):
        start = children_cpu_seconds()
        command: list[str | Path] = [gatevet(), "generate", "--seed", "1", "--count", str(each), "--tools"]
        values = sum(len(set(subprocess.check_output([*command, path]).splitlines())) for path, _ in tool_lists())
        rows.append(("gatevet", each, values, children_cpu_seconds() - start))
    distinct_by_schemathesis({"type": "object"}, 1)  # Its imports are not counted.
    start = time.process_time()
    values = sum(distinct_by_schemathesis(schema, count) for _, schemas in tool_lists() for schema in schemas.values())
    rows.append(("Schemathesis", count, values, time.process_time() - start))
    peer = rows[-1][2] / rows[-1][3]
    table(
        ["generator", "values per tool", "distinct", "CPU seconds", "distinct per CPU second", "ratio"],
        [(name, each, n, f"{s:.2f}", f"{n / s:,.0f}", f"{n / s / peer:,.0f}x") for name, each, n, s in rows],
    )


def main() -> None:
    if "speed" not in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            if not all([judge_tools(), judge_suite(Path(folder))]):
                sys.exit("some values were judged wrong")
    if "validity" not in sys.argv[2:]:
        race()


if __name__ == "__main__":
    main()
