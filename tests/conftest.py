import pytest
from support import lay_study, patients, run_stages

from rarestack import load


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A whole study of `patients()`. Treat it as read-only."""
    overlay = {"cohort": {"subgroups": ["sex"]}}
    return run_stages(lay_study(tmp_path_factory.mktemp("finished"), patients(), overlay))


@pytest.fixture(scope="session")
def model(finished):
    return load(finished / "data/model.zip")
