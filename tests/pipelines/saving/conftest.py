import tarfile

import pytest

from tests.conftest import ROOT


@pytest.fixture(scope="session")
def int8_model(tmp_path_factory, train, toy_model):
    folder = tmp_path_factory.mktemp("runs") / "toy-int8"
    assert train(folder, "--model", toy_model, "--set", "config={}", "--freeze", "encoder", "--weights", "int8") == 0
    return folder


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """The folder of the checkpoints that carry 94 files of code. Tests only read it."""
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ROOT / "tests" / "format_1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "format_1"
