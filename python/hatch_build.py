"""Puts an installation of warpsan into the wheel, so that pip lays it out as CMake does."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class InstallationHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # scripts/package hands over one that it has built and checked for an old glibc.
        stage = os.environ.get("WARPSAN_WHEEL_STAGE") or self._build_for_this_machine()
        platform = os.environ.get("WARPSAN_WHEEL_PLATFORM", "linux_x86_64")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
        build_data["shared_scripts"][f"{stage}/bin/warpsan"] = "warpsan"
        for folder in ("lib", "share"):
            build_data["shared_data"][f"{stage}/{folder}"] = folder

    def _build_for_this_machine(self) -> str:
        self._stage = tempfile.TemporaryDirectory()
        # The scripts run pip themselves, which must not see this build's isolation.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")
        }
        script = Path(self.root, "scripts", "install")
        subprocess.run([script, self._stage.name], env=environment, check=True)
        return self._stage.name
