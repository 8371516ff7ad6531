"""Maps the top-level folders into the one `anaphor` namespace."""

import re
import runpy
from pathlib import Path

from setuptools import find_packages, setup

FOLDERS = {
    "anaphor": "anaphor",
    "anaphor.configuration": "configuration",
    "anaphor.modeling": "modeling",
    "anaphor.pipelines": "pipelines",
    "anaphor.model_cards": "model_cards",
    "anaphor.training": "training",
}
FOR_CHECKPOINTS = runpy.run_path("pipelines/saving/requirements.py")  # their code and cards state these too
LANGCHAIN = ["langchain-core>=1.0.0", "langchain-text-splitters>=1.0.0"]
LLAMA_INDEX = ["llama-index-core>=0.14.0"]
SERVE = ["fastapi>=0.115", "uvicorn>=0.30"]
SPACY = ["spacy>=3.7.5"]

setup(
    name="anaphor",
    version=re.findall(r'__version__ = "(.+)"', Path("anaphor/__init__.py").read_text(encoding="utf-8"))[0],
    description="Coreference resolution for Hugging Face users, with trained models",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=f">={FOR_CHECKPOINTS['PYTHON']}",
    package_dir=FOLDERS,
    packages=[
        name
        for package, folder in FOLDERS.items()
        for name in [package, *(f"{package}.{child}" for child in find_packages(folder))]
    ],
    package_data={
        "anaphor": ["py.typed"],
        "anaphor.checkpoints": ["*/*.json", "*/*.safetensors", "*/README.md"],
        "anaphor.model_cards": ["*.jinja"],
        "anaphor.serving": ["*.jinja"],
        "anaphor.views": ["*.jinja"],
        "anaphor.training.corpora": ["excerpt_labels/*/*.jsonl", "written_texts/*/*.txt", "written_event_texts/*.txt"],
        "anaphor.training.recipes": ["*.yaml"],
    },
    # `.ci/floors` tests the lowest version of each.
    install_requires=[
        *FOR_CHECKPOINTS["LIBRARIES"],
        "accelerate>=1.1",
        "conllu>=4.5.3",
        "datasets>=4.0",
        "defusedxml>=0.7.1",
        "evaluate>=0.4.3",
        "filelock>=3.14",
        "huggingface-hub>=1.5",
        "jinja2>=3.0",
        "markdown-it-py>=2.2",
        "numpy>=1.24.2",
        "onnx>=1.14",
        "onnxruntime>=1.16",
        "peft>=0.18",
        "pyahocorasick>=2.0",
        "pyarrow>=15.0",
        "pydantic>=2.4",
        "pyyaml>=6.0",
        "regex>=2025.10.22",
        "safetensors>=0.8",
        "scipy>=1.9.2",
        "tokenizers<1",  # 1.0 has another interface; transformers sets the lowest version
        "tqdm>=4.66.3",
        "typing-extensions>=4.8",
        "wrapt>=1.16",  # under older ones, `python -m` cannot run our modules
    ],
    extras_require={
        "langchain": LANGCHAIN,
        "llama-index": LLAMA_INDEX,
        "onnx": [],  # it is a plain requirement
        "ray": ["ray>=2.61"],
        "serve": SERVE,
        "spacy": SPACY,
        "test": [
            "hypothesis",
            "networkx",
            "playwright",
            "pytest",
            "pytest-xdist",
            "tensorboard",
            "udapi",
            *LANGCHAIN,
            *LLAMA_INDEX,
            *SERVE,
            *SPACY,
        ],
        "dev": ["build", "mypy", "pre-commit", "ruff", "types-defusedxml", "types-PyYAML", "types-regex", "types-tqdm"],
    },
    entry_points={
        "console_scripts": ["anaphor = anaphor.cli:main"],
        "spacy_factories": ["anaphor = anaphor.spacy_component:make_component"],
    },
)
