"""scripts/test-server runs these tests. They share one project, and each goes on from the one before."""

import pytest
from hosts import Client
from project import Project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("server"))


@pytest.fixture(scope="session")
def clients(project):
    return Client(project, "alice", cores=1, port=31001), Client(project, "bob", cores=2, port=31002)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """The logs go when the project does, so a failure shows their ends."""
    report = yield
    if report.failed and "project" in item.funcargs:
        for name, text in item.funcargs["project"].logs().items():
            report.sections.append((name, "\n".join(text.splitlines()[-12:])))
    return report
