"""Maps the top-level folders into the one `anaphor` namespace."""

import re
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
ONNX = ["onnx>=1.17", "onnxruntime>=1.22"]

setup(
    name="anaphor",
    version=re.findall(r'__version__ = "(.+)"', Path("anaphor/__init__.py").read_text(encoding="utf-8"))[0],
    description="Coreference resolution for Hugging Face users, with trained models",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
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
        "anaphor.views": ["*.jinja"],
        "anaphor.training.recipes": ["*.yaml"],
    },
    install_requires=[
        "accelerate>=1.16",
        "conllu>=6",
        "datasets>=5",
        "defusedxml",
        "evaluate>=0.4.6",
        "filelock",
        "huggingface-hub>=2.4",
        "jinja2>=3.1",
        "markdown-it-py",
        "numpy>=2",
        "peft>=0.22",
        "pyahocorasick>=2.1",
        "pyarrow",
        "pydantic>=2.7",
        "pyyaml>=6",
        "regex",
        "safetensors",
        "scipy>=1.13",
        "torch>=2.6",
        "tqdm",
        "transformers>=5.27.1",
    ],
    extras_require={
        "onnx": ONNX,
        "spacy": ["spacy>=3.8"],
        "test": [
            "hypothesis",
            "playwright",
            "pytest",
            "pytest-xdist",
            "spacy>=3.8",
            "tensorboard",
            "udapi",
            *ONNX,
        ],
        "dev": ["build", "mypy", "pre-commit", "ruff", "types-defusedxml", "types-PyYAML", "types-regex", "types-tqdm"],
    },
    entry_points={
        "console_scripts": ["anaphor = anaphor.cli:main"],
        "spacy_factories": ["anaphor = anaphor.spacy_component:make_component"],
    },
)
