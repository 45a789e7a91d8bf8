import pytest

SKIPPED = 77


def pytest_sessionfinish(session, exitstatus):
    """Lets CTest show a folder as skipped when nothing in it ran."""
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    quiet = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if quiet and stats.get("skipped") and not stats.get("passed"):
        session.exitstatus = SKIPPED
