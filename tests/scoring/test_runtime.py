import os
import re
import subprocess
import sys
from pathlib import Path

import nutgraf


def test_telemetry_is_off_during_the_import_and_the_environment_is_put_back(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os\nprint(os.getenv('ORT_DISABLE_TELEMETRY'))")
    program = "import os, nutgraf.scoring.runtime; print(os.getenv('ORT_DISABLE_TELEMETRY'))"
    environment = {name: value for name, value in os.environ.items() if "ORT_DIS" not in name}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == ["1", "None"]


def test_no_other_module_imports_onnxruntime_first():
    for path in Path(nutgraf.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if re.search(r"^\s*(import|from) onnxruntime", source, re.MULTILINE):
            assert path.name == "runtime.py" or "nutgraf.scoring.runtime" in source, path
