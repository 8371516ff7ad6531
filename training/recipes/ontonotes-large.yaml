# For owners of OntoNotes 5.0. NOT RUN ON ONTONOTES: it has only been run with a tiny encoder on made-up files.
# Give the English CoNLL-2012 folders as --train-file, --dev-file and --test-file.
#
# The settings are the published ones for SpanBERT-large (Joshi et al. 2020; epochs and warm-up as in
# https://github.com/lxucs/coref-hoi). The heads are this package's own, and an epoch reads every piece of a document
# where they sample one, so do not expect their score.
name: span-large-ontonotes
encoder: SpanBERT/spanbert-large-cased
tokenizer: google-bert/bert-large-cased  # SpanBERT uses this vocabulary, and needs text to keep its case
scheme: ontonotes
config:
  window_size: 512
  max_mention_width: 30
  mentions_per_word: 0.4
  proposal_threshold: 0.0  # so that the share above decides alone
  mention_prior: logit
  max_antecedents: 50
  cluster_decoder: best_antecedent
  head_dropout: 0.3
  head_size: 1024  # not theirs: their 3000 is the width of layers that these heads lack

epochs: 24
encoder_learning_rate: 1.0e-5
head_learning_rate: 3.0e-4
warmup: 0.1
freeze: nothing
piece_tokens: 1400  # three windows, with room for each to end with a sentence
raw_text_share: 0.0  # the benchmark gives words and sentences
