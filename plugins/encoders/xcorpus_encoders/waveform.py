"""An encoder's whole feature set as nodes of a graph: from a waveform to the pooled vector."""

import numpy as np

from xcorpus import Workers
from xcorpus_encoders.graph import Graph
from xcorpus_encoders.network import Network
from xcorpus_encoders.pooling import PAUSE
from xcorpus_encoders.pretrained import OnnxEncoder
from xcorpus_encoders.runtime import Products
from xcorpus_encoders.silence import without_silence_nodes


def feature_nodes(graph: Graph, encoder: OnnxEncoder, signal: str, workers: Workers) -> str:
    """Add nodes that do what `encoder.extract` does to a prepared signal, on any processor."""
    node, network = graph.node, encoder.network()
    products: Products = "float32" if encoder.exact else "uint8"
    if encoder.cuts_silence:
        signal = without_silence_nodes(graph, signal)
    length = node("Size", signal)
    windows = node("Div", node("Add", length, network.longest - 1), network.longest)

    def window(number: str) -> str:
        """As in `pooling.windows`, the first ones are longer by a sample."""
        edges = node("Add", number, [0, 1])
        longer = node("Min", edges, node("Mod", length, windows))
        edges = node("Add", node("Mul", edges, node("Div", length, windows)), longer)
        return str(node("Slice", signal, *node("Split", edges, outputs=2)))

    def loudest(number: str) -> str:
        samples = window(number)
        count = network.count_nodes(graph, node("Shape", samples))
        return str(node("ReduceMax", _energies(graph, network, samples, count), keepdims=0))

    least = node("Mul", node("ReduceMax", graph.repeated(windows, loudest)), np.float32(PAUSE))

    def sums(number: str) -> str:
        """Give the sums over the frames that are no pause, and last how many those are."""
        samples = window(number)
        count = network.count_nodes(graph, node("Shape", samples))
        sounding = node("GreaterOrEqual", _energies(graph, network, samples, count), least)
        weights = node("Reshape", node("CastLike", sounding, signal), [1, 1, -1])
        frames = node("Unsqueeze", network.front_end_nodes(graph, samples), [0])
        states = graph.encode(network, encoder.states(), products, frames, weights, workers)
        return str(node("Concat", states, node("ReduceSum", weights), axis=2))

    totals = node("Reshape", node("ReduceSum", graph.repeated(windows, sums), [0]), [-1])
    means = node("Div", node("Slice", totals, [0], [-1]), node("Gather", totals, -1))
    if not encoder.standardizes:
        return str(means)
    states = node("Reshape", means, [-1, encoder.checkpoint.width])
    ones = np.ones(encoder.checkpoint.width, np.float32)
    return str(node("Reshape", node("LayerNormalization", states, ones, epsilon=1e-24), [-1]))


def credit_for(encoder: OnnxEncoder) -> dict[str, str]:
    """Say whose weights these are, and under which licence if that is known."""
    source, licences = encoder.checkpoint.source, encoder.network().licences
    return {
        "name": encoder.name,
        "source": source,
        "revision": encoder.checkpoint.revision,
        "licence": licences.get(source, "unknown to xcorpus: see the source"),
        "citation": encoder.citation,
    }


def _energies(graph: Graph, network: Network, samples: str, count: str) -> str:
    node = graph.node
    padded = node("Pad", samples, [0, network.hop])
    frames = node("Slice", padded, [0], node("Mul", count, network.hop))
    frames = node("Reshape", frames, [-1, network.hop])
    return str(node("ReduceSumSquare", frames, axes=[1], keepdims=0))
