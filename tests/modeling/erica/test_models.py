import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

import anaphor
from anaphor.modeling.erica.masked_words import IGNORED, mask_tokens
from anaphor.modeling.erica.pooling import entity_vectors, relation_vectors
from anaphor.modeling.erica.relations import sample_pairs
from tests import toy

IDS = torch.arange(5, 21).view(2, 8)


def test_an_entity_is_the_mean_of_its_mentions_and_not_of_its_tokens():
    tokens = torch.tensor([[9.0, 1, 3], [8, 2, 9]])[..., None]
    entities = entity_vectors(tokens, torch.tensor([[0, 1, 2, 0], [1, 1, 1, 1], [1, 0, 0, 0]]))
    assert entities.tolist() == [[5], [2]]
    assert relation_vectors(entities, torch.tensor([[1, 0]])).tolist() == [[2, 5]]


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES)
def test_a_window_gives_the_encoders_own_vectors_whatever_its_company(tiny_encoder, architecture):
    model = anaphor.EricaModel.from_encoder(tiny_encoder(architecture)).eval()
    mask = torch.tensor([[1] * 3 + [0] * 5, [1] * 8])
    output = model(IDS, mask, mentions=torch.tensor([[0, 1, 2, 0], [1, 7, 7, 1]]), pairs=torch.tensor([[0, 1]]))
    short, long = (model.encoder(ids[None]).last_hidden_state[0] for ids in (IDS[0, :3], IDS[1]))
    torch.testing.assert_close(output.relation_vectors[0], torch.cat([short[1:].mean(0), long[7]]))


@pytest.mark.parametrize("architecture", [*toy.ARCHITECTURES, "distilbert"])
def test_pre_training_starts_from_the_encoders_own_head(tiny_encoder, architecture, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder())
    config = AutoConfig.for_model(architecture, vocab_size=len(tokenizer), dim=32, n_heads=2, n_layers=1)
    if architecture != "distilbert":
        config = AutoConfig.from_pretrained(tiny_encoder(architecture))
    original = AutoModelForMaskedLM.from_config(config).eval()
    for parameter in original.parameters():
        parameter.data.normal_(std=0.3)
    original.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = anaphor.EricaForPreTraining.from_encoder(tmp_path).eval()
    labels = IDS.masked_fill(IDS % 2 == 0, IGNORED)
    loss = model(IDS, mentions=torch.tensor([[0, 0, 0, 0]]), labels=labels).loss
    torch.testing.assert_close(loss, original(IDS, labels=labels).loss, atol=1e-3, rtol=0)


def test_an_encoder_without_that_head_gets_a_warning(tiny_encoder):
    with pytest.warns(UserWarning, match="no usable head for masked words"):
        anaphor.EricaForPreTraining.from_encoder(tiny_encoder())


def test_masking_has_berts_shares():
    ids, maskable = torch.full((100, 1000), 7), (torch.arange(1000) >= 200).expand(100, -1)
    masked, labels = mask_tokens(ids, maskable, 4, 30_000, torch.Generator().manual_seed(0))
    chosen = labels != IGNORED
    assert not chosen[~maskable].any() and (masked[~chosen] == 7).all() and (labels[chosen] == 7).all()
    shares = [chosen[maskable], masked[chosen] == 4, masked[chosen] == 7]
    assert [share.float().mean().item() for share in shares] == pytest.approx([0.15, 0.8, 0.1], abs=0.01)


def test_one_pair_can_get_two_relations(tiny_encoder):
    model = anaphor.EricaForDocumentRelationExtraction.from_encoder(tiny_encoder(), head_size=8).eval()
    model.set_relations({"a": "a", "b": "b", "c": "c"})
    inputs = {"mentions": torch.tensor([[0, 1, 1, 0], [0, 4, 5, 1]]), "pairs": torch.tensor([[0, 1], [1, 0]])}
    inputs |= {"distances": torch.tensor([3, -3]), "labels": torch.tensor([[True, False, True], [False] * 3])}
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(30):
        optimizer.zero_grad()
        (output := model(IDS[:1], **inputs)).loss.backward()
        optimizer.step()
    assert torch.equal(output.logits > 0, inputs["labels"])


@pytest.mark.parametrize(("ratio", "kept"), [(3, 8), (None, 20)])
def test_training_samples_three_negatives_for_each_positive(ratio, kept):
    sampled = sample_pairs((torch.arange(20) < 2)[:, None], ratio)
    assert sampled[:2].all() and sampled.sum() == kept


def test_new_relations_keep_the_weights_of_known_ones(tiny_encoder):
    model = anaphor.EricaForRelationClassification.from_encoder(tiny_encoder())
    model.set_relations({"a": "a", "b": "b"})
    before = model.classifier.weight.clone()
    model.set_relations({"b": "bee", "c": "sea", "d": "dee"})
    assert torch.equal(model.classifier.weight[0], before[1]) and model.config.num_labels == 3


def test_choices_average_over_the_windows_that_hold_them_and_an_absent_one_has_probability_0(tiny_encoder):
    model = anaphor.EricaForMultipleChoice.from_encoder(tiny_encoder()).eval()
    mentions = torch.tensor([[0, 1, 1, 0], [0, 2, 2, 0], [1, 3, 3, 0], [1, 5, 5, 2]])
    candidates = torch.tensor([[0, 1, 2, 3, -1]] * 2)
    output = model(IDS, mentions=mentions, candidates=candidates, labels=torch.tensor([0, 1]))
    scores = model.choice_scorer(model.encoder(IDS).last_hidden_state)[..., 0]
    torch.testing.assert_close(output.logits[0, 0], (scores[0, 1:3].mean() + scores[1, 3]) / 2)
    assert (output.logits.softmax(1)[0] > 0).tolist() == [True, False, True, False, False]
    assert output.loss.isfinite()


def test_tokens_that_question_and_passage_share_are_marked(tiny_encoder):
    model = anaphor.EricaForQuestionAnswering.from_encoder(tiny_encoder(), mark_shared_tokens=True).eval()
    ids, segments, kinds = torch.tensor([[5, 6, 6, 7, 7, 5]]), torch.tensor([[0, 0, 0, 1, 1, 1]]), []
    model.token_marks.register_forward_pre_hook(lambda _, inputs: kinds.extend(inputs[0].tolist()))
    model(ids, token_type_ids=segments).start_logits[0, 3].backward()
    assert kinds == [[1, 0, 0, 2, 2, 3]] and model.token_marks.weight.grad.any(1).all()
    with pytest.raises(anaphor.AnaphorError, match="give token_type_ids"):
        model(ids)
