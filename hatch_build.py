"""Bundles the code editor whenever a wheel is built, which every way of installing does.

The service works without the editor, so nothing here fails the build. A bundle that is there
already is then kept, which is how the Docker image gets one without holding Node.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

_SECONDS = 300  # npm keeps trying a registry that it cannot reach


class EditorHook(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not (npm := shutil.which("npm")):
            self.app.display_warning("The code editor was not built: it needs Node.js and npm.")
            return
        folder = Path(self.root, "editor")
        try:
            subprocess.run([npm, "run", "build"], cwd=folder, check=True, timeout=_SECONDS)
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"The code editor was not built: {error}")
