# The default model's last step. Six layers lose most on pronouns among several people, so this adds such text.
extends: span-small-halved
model: ./span-small-halved
# The file has the paragraphs of SQuAD's training part that hold at least three of he, him, his, she and her.
unlabelled: [./novels, ./squad-people.jsonl, quoref, redocred]
repeats: {ontogum: 2, litbank: 2, gap: 2.5, tne: 0.1, winobias: 2, unlabelled: 2, unlabelled/novels: 0.6}
seed: 1
