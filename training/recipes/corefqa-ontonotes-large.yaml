# The settings of Wu et al. 2020, for owners of OntoNotes 5.0. NOT RUN: neither on OntoNotes nor with SpanBERT.
# Give the English CoNLL-2012 folders as --train-file, --dev-file and --test-file.
#
# The paper reports 83.1 CoNLL F1 on OntoNotes, and 87.5 on GAP. Put SQuAD 2.0 in squad/ and Quoref in quoref/.
name: corefqa-large-ontonotes
task: corefqa
encoder: SpanBERT/spanbert-large-cased
tokenizer: google-bert/bert-large-cased  # SpanBERT uses this vocabulary, and needs text to keep its case
scheme: ontonotes
config:
  window_size: 384
  max_query_tokens: 150
  max_query_windows: null
  mention_detector: feed_forward
  max_mention_width: 10
  mentions_per_word: 0.2
  proposal_threshold: 0.0  # so that the share above decides alone
  mention_prior: logit
  hints: false
  answer_scorer: bio
  answer_threshold: 0.0
  max_answers: 50
  max_backward_queries: null
  cluster_decoder: best_edge
  head_dropout: 0.3
  head_size: 1024  # our choice

freeze: nothing
raw_text_share: 0.0  # the benchmark gives words and sentences
gradient_checkpointing: true
stages:
  - {questions: squad, epochs: 4, batch_size: 8, encoder_learning_rate: 2.0e-5, head_learning_rate: 2.0e-5}
  - {questions: quoref, epochs: 5, batch_size: 8, encoder_learning_rate: 3.0e-5, head_learning_rate: 3.0e-5}
  - {sampled_queries: 0, epochs: 8, encoder_learning_rate: 8.0e-6}  # its length and the heads' rate are our choice
  # All queries of a piece at once need a large accelerator; a number here samples them.
  - {sampled_queries: null, epochs: 8, encoder_learning_rate: 8.0e-6, head_learning_rate: 8.0e-6}
