import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel

from anaphor import SpanCorefModel
from anaphor.modeling.int8 import quantize
from tests import toy


def test_only_large_matrices_are_rounded_and_each_row_has_its_scale():
    matrix = torch.zeros(128, 128)
    matrix[0, :3], matrix[1, 0] = torch.tensor([127.0, -63.4, 0.6]), -254
    stored = quantize({"a.weight": matrix, "a.bias": torch.ones(2**14), "b.weight": torch.ones(4, 4)})
    assert set(stored) == {"a.weight_int8", "a.weight_scale", "a.bias", "b.weight"}
    assert stored["a.weight_int8"][:3, :3].tolist() == [[127, -63, 1], [-127, 0, 0], [0, 0, 0]]
    assert stored["a.weight_scale"][:2].tolist() == [[1.0], [2.0]]


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES)
def test_weights_come_back_within_half_a_step_and_save_as_floats(architecture, tiny_encoder, tmp_path):
    model = SpanCorefModel.from_encoder(tiny_encoder(architecture))
    original, stored = model.state_dict(), quantize(model.state_dict())
    assert any(name.startswith("encoder.") and name.endswith("_int8") for name in stored)
    model.save_pretrained(tmp_path / "int8", state_dict=dict(stored))

    loaded, report = AutoModel.from_pretrained(tmp_path / "int8", output_loading_info=True)
    assert not any(report.values())
    for name, tensor in loaded.state_dict().items():
        assert tensor.dtype == original[name].dtype
        assert ((tensor - original[name]).abs() <= 0.501 * stored.get(f"{name}_scale", 0)).all(), name

    loaded.save_pretrained(tmp_path / "again")
    torch.testing.assert_close(
        load_file(tmp_path / "again/model.safetensors"), dict(loaded.state_dict()), rtol=0, atol=0
    )


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_int8_loads_in_half_precision(dtype, tiny_encoder, tmp_path):
    model = SpanCorefModel.from_encoder(tiny_encoder())
    model.save_pretrained(tmp_path, state_dict=quantize(model.state_dict()))
    half, full = AutoModel.from_pretrained(tmp_path, dtype=dtype), AutoModel.from_pretrained(tmp_path)
    assert {each.dtype for each in half.parameters()} == {dtype}
    torch.testing.assert_close(half.float().state_dict(), full.state_dict(), rtol=0.02, atol=1e-4)
