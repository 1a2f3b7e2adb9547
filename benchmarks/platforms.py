"""Whether the pins, and the package's own requirements, have wheels for each platform. It needs uv.

This shows what would install, not that it runs.
"""

import os
import re
import subprocess
import tomllib
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {"darwin": "Darwin", "win32": "Windows", "linux": "Linux"}


@dataclass(frozen=True)
class Platform:
    name: str
    target: str
    system: str
    machine: str
    release: str
    macos: str = ""


PLATFORMS = [
    Platform("macOS 13, Intel", "x86_64-apple-darwin", "darwin", "x86_64", "22.6.0", "13.0"),
    Platform("macOS 15, Intel", "x86_64-apple-darwin", "darwin", "x86_64", "24.6.0", "15.0"),
    Platform("macOS 13, Arm", "aarch64-apple-darwin", "darwin", "arm64", "22.6.0", "13.0"),
    Platform("macOS 14, Arm", "aarch64-apple-darwin", "darwin", "arm64", "23.6.0", "14.0"),
    Platform("Windows, x64", "x86_64-pc-windows-msvc", "win32", "AMD64", "11"),
    Platform("Windows, Arm", "aarch64-pc-windows-msvc", "win32", "ARM64", "11"),
    Platform("glibc 2.28, x64", "x86_64-manylinux_2_28", "linux", "x86_64", "4.18.0-522.el8"),
    Platform("glibc 2.28, Arm", "aarch64-manylinux_2_28", "linux", "aarch64", "4.18.0-522.el8"),
    Platform("glibc 2.39, x64", "x86_64-manylinux_2_39", "linux", "x86_64", "6.8.0-31-generic"),
    Platform("glibc 2.39, Arm", "aarch64-manylinux_2_39", "linux", "aarch64", "6.8.0-31-generic"),
]


def asked_of(platform: Platform, python: str, lines: list[str]) -> str:
    """The markers are judged here, as uv knows no release for a platform other than its own."""
    environment = {
        "os_name": "nt" if platform.system == "win32" else "posix",
        "sys_platform": platform.system,
        "platform_system": SYSTEMS[platform.system],
        "platform_machine": platform.machine,
        "platform_release": platform.release,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    applying = (line for line in lines if not (m := Requirement(line).marker) or m.evaluate(environment))
    return "\n".join(line.partition(";")[0] for line in applying)


def outcome(platform: Platform, python: str, lines: list[str]) -> str:
    command = ["uv", "pip", "compile", "-", "--only-binary=:all:", "--no-annotate", "--no-header"]
    done = subprocess.run(
        [*command, f"--python-platform={platform.target}", f"--python-version={python}"],
        input=asked_of(platform, python, lines),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": platform.macos},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return f"FAILS: {' '.join(done.stderr.partition('error:')[2].split())[:300]}"
    return "installs" if re.search("^onnxruntime==", done.stdout, re.MULTILINE) else "installs, no embeddings"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--pythons", nargs="+", default=PYTHONS)


def run(args: Namespace) -> None:
    pins = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for platform in PLATFORMS:
        for python in args.pythons:
            pinned, free = outcome(platform, python, pins), outcome(platform, python, package)
            print(f"{platform.name}, Python {python}. Pins: {pinned}. Package: {free}.", flush=True)
