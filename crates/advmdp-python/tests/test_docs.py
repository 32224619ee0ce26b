import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("page", sorted({"python.md", *BLOCKS}))
def test_a_pages_examples_run_as_one_script(page):
    Path("examples.py").write_text("\n".join(BLOCKS[page]), "utf-8")
    # As in a notebook, the workers of a cluster don't import the script.
    command = [sys.executable, "-X", "utf8", "-c", "exec(open('examples.py').read())"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
