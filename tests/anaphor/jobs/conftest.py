import io

import pytest

from anaphor.cli import main


@pytest.fixture
def run(toy_model, tmp_path, monkeypatch, capsys):
    """Runs `predict` in an empty folder, with the toy model, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def predict(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        status = main(["predict", "--model", str(toy_model), "--runtime", "torch", *map(str, arguments)])
        return status, *capsys.readouterr()

    return predict
