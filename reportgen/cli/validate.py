import json
from dataclasses import asdict
from pathlib import Path

from reportgen.cli.terminal import Status, counted, say, show_held
from reportgen.core.problems import InputError
from reportgen.runner.preparation import prepare


def validate(spec: Path, as_json: bool) -> Status:
    try:
        prepared = prepare(spec)
    except InputError as error:
        if not as_json:
            raise
        print(json.dumps({"problems": [asdict(problem) for problem in error.problems], "held": []}, indent=2))
        return Status.BAD_INPUT
    batch, subject = prepared.applicants, prepared.job.subject
    problems = {at: str(problem) for at, problem in batch.problems.items()}
    problems |= {at: record["problem"] for at, record in prepared.job.unscorable(batch).items()}
    held = [(batch.ids[at], problems[at]) for at in sorted(problems)]
    if as_json:
        print(json.dumps({"problems": [], "held": [{"id": who, "problem": why} for who, why in held]}, indent=2))
    else:
        say(f"{spec} is valid.", bold=True, colour="green")
        say(f"Model: {subject.model.source.description}, with {counted(subject.inputs, 'input')}.")
        say(f"Data: {counted(len(subject.background), 'background row')} and {counted(len(batch), 'applicant')}.")
        say(str(prepared.job.explainers["background"].path))
        if held:
            say(f"{counted(len(held), 'applicant')} would be held:", bold=True)
            show_held(held, len(held), most=50)
    return Status.SOME_HELD if held else Status.DONE
