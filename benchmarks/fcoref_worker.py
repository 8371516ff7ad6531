"""Runs in the environment of fastcoref. It answers each line, a list of texts, with the seconds that they took."""

import json
import sys
import time
from tempfile import TemporaryDirectory

import datasets
import spacy
import torch
from fastcoref import FCoref
from transformers import AutoModel, AutoTokenizer

ENCODER = "distilbert/distilroberta-base"
HEAD = {"max_span_length": 30, "top_lambda": 0.25, "ffnn_size": 1024, "dropout_prob": 0.3, "max_segment_len": 512}


def load(model: str, device: str) -> FCoref:
    # Only spaCy's tokenizer, which is all that F-Coref uses of it.
    return FCoref(model, device=device, nlp=spacy.blank("en"), enable_progress_bar=False)


def with_untrained_head(device: str) -> FCoref:
    with TemporaryDirectory() as folder:
        encoder = AutoModel.from_pretrained(ENCODER, attn_implementation="eager")
        encoder.config.coref_head = HEAD
        encoder.save_pretrained(folder)
        AutoTokenizer.from_pretrained(ENCODER).save_pretrained(folder)
        return load(folder, device)


def main() -> None:
    model, threads, device = sys.argv[1:]
    torch.set_num_threads(int(threads))
    datasets.disable_progress_bars()
    fcoref = with_untrained_head(device) if model == "untrained" else load(model, device)
    for line in sys.stdin:
        texts = json.loads(line)
        start = time.perf_counter()
        fcoref.predict(texts)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
