# The faster student's last step. Six layers lose most on pronouns among several people, so this adds such text.
extends: span-small-halved
model: ./span-small-halved
unlabelled: [fairytaleqa, squad_articles, quoref, redocred]
seed: 3
