"""Build hook. In a checkout the dashboard imports `engine` and `pages`; in the wheel, both are under `elsewise`.

So an installed engine loads under one name only, and a user's own `engine` or `pages` is never in the way.
"""

import re
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_OWN_IMPORT = re.compile(r"^( *from )(?=(?:engine|pages)[. ])", re.MULTILINE)


class QualifiedImports(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder, root = tempfile.TemporaryDirectory(), Path(self.root)
        for source in (root / "app.py", *root.glob("pages/**/*.py")):
            name = source.relative_to(root)
            copy = Path(self._folder.name, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(_OWN_IMPORT.sub(r"\1elsewise.", source.read_text(encoding="utf-8")), encoding="utf-8")
            build_data["force_include"][str(copy)] = name.as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
