"""The examples in the models' docstrings run on the shipped weights, and print what they show."""

import doctest

import pytest

import anaphor

MODELS = [name for name in anaphor.__all__ if name.startswith(("EricaModel", "EricaFor", "EventCorefModel"))]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_and_its_forward_have_examples_that_run(name):
    model_class = getattr(anaphor, name)
    for documented in (model_class, model_class.forward):
        assert "Args:" in documented.__doc__
        example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, documented.__qualname__, None, None)
        failed, attempted = doctest.DocTestRunner().run(example)
        assert attempted and not failed
