"""WeasyPrint's system libraries. Run as a module, this installs them where it has the right to."""

import ctypes.util
import os
import shutil
import subprocess
import sys

LIBRARIES = ["pango-1.0", "pangoft2-1.0", "harfbuzz-subset"]
INSTALL_COMMANDS = {
    "apt-get": ["apt-get update -qq", "apt-get install -y -qq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"],
    "dnf": ["dnf install -y pango harfbuzz"],
    "pacman": ["pacman -S --needed --noconfirm pango"],
    "apk": ["apk add pango harfbuzz-subset"],
    "brew": ["brew install pango"],
}


def _commands() -> list[str]:
    manager = next(filter(shutil.which, INSTALL_COMMANDS), None)
    prefix = "" if manager in (None, "brew") or os.geteuid() == 0 else "sudo "
    return [prefix + command for command in INSTALL_COMMANDS.get(manager or "", [])]


def install_advice() -> str:
    commands = _commands()
    return f"Run `{' && '.join(commands)}`." if commands else "Install it as WeasyPrint's manual describes."


def install() -> bool:
    if all(map(ctypes.util.find_library, LIBRARIES)):
        return True
    # With -n, sudo fails rather than ask for a password.
    commands = [command.replace("sudo ", "sudo -n ") for command in _commands()]
    return bool(commands) and subprocess.run(" && ".join(commands), shell=True, capture_output=True).returncode == 0


if __name__ == "__main__" and not install():
    sys.exit(f"PDFs need the Pango and HarfBuzz libraries. {install_advice()}")
