# SPDX-License-Identifier: GPL-3.0-or-later
"""The wheel's build hook. Make builds the extension and copies the shared library that it needs."""

import os
import platform
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_directory = os.environ.get("VOXLIME_BUILD", "build")
        variables = [f"BUILD={build_directory}", f"PYTHON_CFLAGS=-I{sysconfig.get_path('include')}"]
        command = ["make", f"--jobs={len(os.sched_getaffinity(0))}", "python-package", *variables]
        if subprocess.run(command, cwd=self.root, env=os.environ | {"MAKEFLAGS": ""}, check=False).returncode:
            raise RuntimeError("make failed. It needs GCC 16 and the packages that `make setup` installs")
        glibc_version = platform.libc_ver()[1].replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-manylinux_{glibc_version}_{platform.machine()}")
        if version != "editable":
            for name in ("_core.abi3.so", "bundled"):
                build_data["force_include"][str(Path(self.root, build_directory, "package/voxlime", name))] = (
                    f"voxlime/{name}"
                )
