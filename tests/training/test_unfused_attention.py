import pytest
import torch
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

from anaphor.modeling.layers.windows import WindowReader
from anaphor.training.unfused_attention import unfused_attention

SIZES = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}


def test_it_gives_the_usual_states_with_padding_and_leaves_no_trace(monkeypatch):
    torch.manual_seed(0)
    encoder = BertModel(BertConfig(**SIZES, initializer_range=0.5)).eval()
    ids = torch.randint(1, 20, (2, 9))
    mask = (torch.arange(9) < torch.tensor([[9], [4]])).long()
    usual = encoder(ids, attention_mask=mask).last_hidden_state
    config = encoder.config.to_dict()
    monkeypatch.delattr(torch.nn.functional, "scaled_dot_product_attention")
    with unfused_attention(encoder):
        unfused = encoder(ids, attention_mask=mask).last_hidden_state
        assert encoder.config.to_dict() == config
    torch.testing.assert_close(unfused, usual, atol=1e-4, rtol=0)
    assert encoder.config._attn_implementation == "sdpa"


@pytest.mark.parametrize("length", [5, 40])
def test_training_in_bfloat16_pads_a_window_no_further_than_the_encoder_reads(length):
    torch.manual_seed(0)
    encoder = RobertaModel(RobertaConfig(**SIZES, max_position_embeddings=42)).eval()
    reader = WindowReader(16)
    windows = [(torch.randint(2, 20, (length,)), torch.zeros(length, reader.mark_count))]
    (exact,) = reader.read(encoder, windows)
    with torch.autocast("cpu", torch.bfloat16):
        (padded,) = reader.read(encoder, windows)
    torch.testing.assert_close(padded.float(), exact, atol=0.05, rtol=0)
