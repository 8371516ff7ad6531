import torch
from peft import LoraConfig, get_peft_model
from torch import nn

from anaphor.training.merged_products import merged_products


def test_outputs_and_gradients_are_those_of_peft():
    torch.manual_seed(0)
    settings = LoraConfig(r=2, lora_alpha=4, target_modules=["0", "2"], init_lora_weights=False)
    encoder = get_peft_model(nn.Sequential(nn.Linear(6, 5), nn.GELU(), nn.Linear(5, 3, bias=False)), settings)
    inputs = torch.randn(2, 4, 6)
    adapters = [weight for weight in encoder.parameters() if weight.requires_grad]
    side_paths = []
    encoder.get_submodule("base_model.model.0.lora_A.default").register_forward_hook(lambda *_: side_paths.append(1))

    def outcome():
        outputs = encoder(inputs)
        return outputs, torch.autograd.grad(outputs.square().sum(), adapters)

    with merged_products(encoder):
        merged = outcome()
    assert not side_paths
    torch.testing.assert_close(merged, outcome())
    assert side_paths
