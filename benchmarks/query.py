"""The time of one query against that of resolving the whole text, on the first 300 words of OntoGUM's test texts.

python benchmarks/query.py --data-dir corpora
"""

from argparse import ArgumentParser
from functools import partial
from statistics import fmean

from common import add_model_options, load_coreference, seconds

from anaphor.training.corpora.sources import read_corpus

WORDS = 300


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, "corefqa-small-en")
    arguments = parser.parse_args()

    coref = load_coreference(arguments)
    texts = []
    requests = []
    for document in read_corpus("ontogum", "test", data_dir=arguments.data_dir)[:: arguments.every]:
        _, end = document.words[:WORDS][-1]
        text = document.text[:end]
        last_mention = max(span for cluster in document.clusters for span in cluster if span[1] <= len(text))
        texts.append(text)
        requests.append({"text": text, "query": last_mention})
    coref(texts[0])
    whole = fmean(seconds(partial(coref, text)) for text in texts)
    query = fmean(seconds(partial(coref, request)) for request in requests)
    print(f"{len(requests)} texts of {WORDS} words; {arguments.dtype}, {arguments.threads} threads")
    print(f"whole text: {whole:.2f} s; one query: {query:.2f} s; {whole / query:.1f} times as fast")


if __name__ == "__main__":
    main()
