import json
from dataclasses import asdict

from reportgen.api.auditing import check as check_gates
from reportgen.cli.gates import Files, show_gates, status_of
from reportgen.cli.terminal import Status
from reportgen.spec.schema import Spec


def check(spec: Spec, as_json: bool, files: Files) -> Status:
    result = check_gates(spec)
    files.write(result.gates, "reportgen check")
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    elif not files.take_stdout:
        show_gates(result.gates)
    return status_of(result.gates)
