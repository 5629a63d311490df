from program import NO_DATA


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    count = sum(NO_DATA in str(report.longrepr) for report in skipped)
    if count:
        terminalreporter.write_line(
            f"{count} tests were skipped because {NO_DATA}. To run them, set EVENHAND_DATA.",
            yellow=True,
        )
