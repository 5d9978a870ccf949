"""`python -m stages NAME [ITEM]`, as the root study's dvc.yaml calls it."""

import sys
from pathlib import Path

# `dvc exp run --temp` copies the project, and must run the copy and not an editable install.
sys.path.insert(0, str(Path(__file__).parents[1] / "src"))

from stages.runner import main

main()
