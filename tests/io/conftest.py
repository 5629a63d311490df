import pytest
from staff import outcome, save, staff, text


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The outcome for the plain CSV file, which every other form must give too."""
    folder = tmp_path_factory.mktemp("clean")
    found = outcome(save(folder, text()), folder)
    table = staff()
    assert found["used"] == (len(table), len(table))
    assert found["audit"][0]["counts"]["tp"] == (table.offer & table.hired).sum()
    assert [person for person, _ in found["predictions"]] == list(table.id)
    return found
