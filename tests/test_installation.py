import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UV = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def from_wheel(folder):
    call(UV, "build", "--out-dir", folder, "--python", sys.executable, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def from_git(folder):
    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.skipif(UV is None, reason="needs uv, which `make setup` installs")
@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_copy_writes_a_letter_outside_the_checkout(tmp_path, source):
    (tmp_path / "source").mkdir()
    call(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    package = source(tmp_path / "source")
    call(UV, "pip", "install", "--python", "env", "--constraint", ROOT / "requirements.lock", package, cwd=tmp_path)
    call(tmp_path / "env/bin/reportgen", "init", cwd=tmp_path)
    call(tmp_path / "env/bin/reportgen", "run", "spec.yaml", "--first", 1, cwd=tmp_path)
    assert (tmp_path / "out/letters/SYNTHETIC-001.pdf").read_bytes().startswith(b"%PDF")
