"""Decodes a model's scores for a batch of tensors, as its pipeline would."""

from dataclasses import replace

from anaphor.pipelines.entities.clusters import bounds_in, gather_clusters
from anaphor.pipelines.entities.decoders.edges import cluster_of_query, decode_edges, edges_of
from anaphor.pipelines.entities.decoders.table import link_decoder
from anaphor.pipelines.runtimes.steps.corefqa import AnswerQueries
from anaphor.pipelines.runtimes.steps.span import FindMentions, ScoreLinks
from anaphor.pipelines.runtimes.tensors import as_arrays
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime


def span_clusters(model, batch, given=None):
    """Singletons included."""
    runtime = TorchRuntime(model)
    found = runtime.run(FindMentions(_in_numpy(batch), "ontonotes", as_arrays(given)))
    decoded = link_decoder(model.config)(runtime.run(ScoreLinks(found.columns)), [])
    return _words_of(gather_clusters(decoded, found.spans, found.probabilities))


def corefqa_clusters(model, batch, queries=None):
    """Singletons included."""
    scores = TorchRuntime(model).run(AnswerQueries(_in_numpy(batch), "ontonotes", queries=as_arrays(queries)))
    edges = edges_of(scores, link_bias=0.0)
    if queries is not None:
        return _words_of(cluster_of_query(query, edges, bounds_in(scores.mention_spans)) for query in scores.queries)
    decoded = decode_edges(edges, len(scores.mention_spans), model.config.cluster_decoder)
    return _words_of(gather_clusters(decoded, scores.mention_spans, scores.mention_probabilities))


def without_singletons(clusters):
    return [cluster for cluster in clusters if len(cluster) > 1]


def _in_numpy(batch):
    return replace(batch, **as_arrays(vars(batch)))


def _words_of(clusters):
    return [[mention.words for mention in cluster] for cluster in clusters]
