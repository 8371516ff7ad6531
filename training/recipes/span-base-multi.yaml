name: span-base-multi
description: Reads Chinese, Spanish, French, German, Dutch, Norwegian and English.
license: cc-by-sa-4.0
encoder: FacebookAI/xlm-roberta-base
lora_rank: 32
int8_products: true
weights: int8-adapter
tagger_words: 20000
scoring_runtime: onnx
seed: 1
save_steps: 300
config:
  window_size: 512
  max_mention_width: 50
  head_dropout: 0.1
  separates_paragraphs: true
  reads_running_text: true
  standardizes_tokens: true
  # Dropout is slow on a CPU; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

# In each language, the default detector follows that language's own corpus.
train:
  - {corpus: ontogum, singletons_from: gum}
  - litbank_original
  - excerpts
  - more_excerpts
  - written
  - gap
  - winogrande
  - {corpus: ancora_es, scheme: ontonotes}
  - {corpus: democrat, scheme: ontonotes}
  - fr_litbank
  - {corpus: gerdracor, scheme: ontonotes}
  - {corpus: narc, scheme: ontonotes}
  - {corpus: openboek, scheme: ontonotes}
  - written_de
  - written_es
  - written_fr
  - written_nl
  - written_no
  - written_zh
  - excerpts_zh
  - projected_zh
dev:
  - {corpus: ontogum, singletons_from: gum, documents: 15}
  - {corpus: ancora_es, scheme: ontonotes, documents: 30}
  - {corpus: democrat, scheme: ontonotes}
  - {corpus: gerdracor, scheme: ontonotes, documents: 1}
  - {corpus: narc, scheme: ontonotes, documents: 15}
  - {corpus: openboek, scheme: ontonotes}
  - excerpts_zh
  - {corpus: mmc-zh, split: dev, documents: 40}
test: ontogum
exclude:
  - ontogum
  - {corpus: ontogum, split: dev}
  - litbank
  - {corpus: litbank, split: dev}
  - democrat
  - fr_litbank
  - {corpus: fr_litbank, split: dev}
  - dpr
  - winobias-unseen

epochs: 1
max_examples: 1900
repeats:
  ontogum: 1.3
  litbank_original: 0.4
  excerpts: 0.5
  more_excerpts: 0.1
  written: 0.4
  gap: 0.2
  winogrande: 0.4
  ancora_es: 0.5
  democrat: 2.5
  fr_litbank: 0.25
  gerdracor: 0.3
  narc: 0.5
  openboek: 1.5
  written_de: 2
  written_es: 1
  written_fr: 2
  written_nl: 1.5
  written_no: 1
  written_zh: 3
  excerpts_zh: 3
  projected_zh: 0.7
piece_tokens: 1000
batch_tokens: 1000
group_by_length: true
lora_learning_rate: 5.0e-4
head_learning_rate: 8.0e-4
token_masking: 0.02
lowercase_share: 0.03
pronoun_swapping: 0.5
name_hiding: 0.1
