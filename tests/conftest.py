import tarfile
from pathlib import Path

import pytest

SHARED = Path(__file__).parent.parent.parent / "shared"


@pytest.fixture(scope="session")
def corpora_dir(tmp_path_factory):
    """Unpacks a real corpus once and gives the folder that holds it, or skips the test."""
    folder = tmp_path_factory.mktemp("corpora")

    def unpack(name):
        archive = SHARED / "data" / f"{name}.tar.xz"
        if not archive.is_file():
            pytest.skip(f"{archive} is absent")
        if not (folder / name).exists():
            with tarfile.open(archive) as files:
                files.extractall(folder, filter="data")
        return folder

    return unpack
