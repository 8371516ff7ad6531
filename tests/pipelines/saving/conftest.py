import pytest


@pytest.fixture(scope="session")
def int8_model(tmp_path_factory, train, toy_model):
    folder = tmp_path_factory.mktemp("runs") / "toy-int8"
    assert train(folder, "--model", toy_model, "--set", "config={}", "--freeze", "encoder", "--weights", "int8") == 0
    return folder
