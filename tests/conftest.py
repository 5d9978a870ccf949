import pytest
from support import lay_study, patients, run_stages

from rarestack import load

RUN_DVC = {"test_pipeline", "test_folder", "test_install", "test_faults", "test_releases"}


def pytest_collection_modifyitems(items):
    """The slow files go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.stem not in RUN_DVC)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A whole study of `patients()`. Treat it as read-only."""
    overlay = {"cohort": {"subgroups": ["sex"]}}
    return run_stages(lay_study(tmp_path_factory.mktemp("finished"), patients(), overlay))


@pytest.fixture(scope="session")
def model(finished):
    return load(finished / "data/model.zip")
