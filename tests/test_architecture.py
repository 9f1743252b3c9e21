"""What import-linter can't see. `.importlinter` has the layers, and `make lint` checks them."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


IMAGING = {"PIL", "pillow_heif"}


def loaded_by(function):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); print(*sys.modules)"
    handler = ROOT / f"functions/{function}/handler.py"
    done = subprocess.run([sys.executable, "-c", script, handler], check=True, capture_output=True)
    return set(done.stdout.decode().split())


def test_the_publishers_cold_start_loads_nothing_heavy_that_it_can_do_without():
    loaded = loaded_by("publisher")
    assert "duepost.publishing.worker" in loaded
    assert not loaded & {"flask", "jinja2", "regex", "duepost.sheets", "duepost.model.requests"}
    assert not loaded & {*IMAGING, "filetype"}
    media = {name for name in loaded if name.startswith("duepost.media.")}
    assert media == {"duepost.media.signed_urls"}


def test_the_api_starts_without_the_imaging_libraries():
    loaded = loaded_by("api")
    assert "duepost.media.conversion" in loaded
    assert not loaded & IMAGING


def test_each_package_has_a_folder_of_tests_by_its_name():
    inits = (ROOT / "layers/core/duepost").glob("*/**/__init__.py")
    # These only group others, or declare types.
    packages = {init.parent.name for init in inits} - {"web", "pages", "schemas"}
    assert [name for name in packages if not list((ROOT / "tests" / name).glob("test_*.py"))] == []
