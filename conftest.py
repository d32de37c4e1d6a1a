import pytest
from hypothesis import HealthCheck, settings

from tests.pages import lay_out

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def folder_for_a_page(request):
    """Snippets, in the manual or a docstring, run beside the examples and the files shown."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        lay_out(request.path, folder)
        request.getfixturevalue("monkeypatch").chdir(folder)
