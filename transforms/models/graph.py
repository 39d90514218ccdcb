"""From a checkpoint's weights to an ONNX graph in 8 bits, so that neither torch nor CUDA is installed.

Each token's activations are scaled on their own. An answer then does not depend on what else is in its batch,
and the outliers of one token do not drown the others.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from transforms.models.encoder import MAX_TOKENS

Weights = Mapping[str, NDArray[np.float32]]

_RUNTIME_OPERATORS = ("MatMulIntegerToFloat", "MultiHeadAttention", "Gelu")
# Processors without VNNI add two products in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_CONTEXT_LAYER = 8
"""The layer whose vectors say most about what a word means in its sentence."""
_EXACT_DISTANCES = 128


@dataclass(frozen=True)
class Architecture:
    model_type: str
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float


def filler_graph(architecture: Architecture, weights: Weights) -> bytes:
    """Gives the scores of all words at `blanks`, and every token's vector in its context."""
    graph = _Graph(architecture, weights)
    layers = graph.layers(lambda vectors: graph.add("GatherND", vectors, "blanks"))
    blanks = graph.add("Gelu", graph.linear(layers[-1], "lm_head.dense"))
    words = weights["embeddings.word_embeddings.weight"], weights["lm_head.bias"]
    scores = graph.multiply(graph.normalise(blanks, "lm_head.layer_norm"), *words)
    return graph.serialised(["ids", "blanks"], [scores, layers[_CONTEXT_LAYER - 1]])


def embedder_graph(architecture: Architecture, weights: Weights) -> bytes:
    graph = _Graph(architecture, weights)
    return graph.serialised(["ids"], [graph.add("ReduceMean", graph.layers()[-1], axes=[1], keepdims=0)])


def checker_graph(architecture: Architecture, weights: Weights) -> bytes:
    """Gives the scores of contradiction, entailment and neither."""
    graph = _Graph(architecture, weights)
    first = graph.layers(lambda vectors: graph.add("Gather", vectors, np.int64(0), axis=1))[-1]
    scores = graph.linear(graph.add("Gelu", graph.linear(first, "pooler.dense")), "classifier")
    return graph.serialised(["ids"], [scores])


class _Graph:
    """BERT, RoBERTa or DeBERTa, for batches of texts of one length."""

    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        self._architecture, self._weights = architecture, weights
        self._is_relative = architecture.model_type == "deberta-v2"
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | ArrayLike, **attributes: float | Sequence[int]) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], None, None, domain, **attributes))  # type: ignore[arg-type]
        return output

    def _constant(self, value: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def _layer(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def linear(self, vectors: str, name: str) -> str:
        return self.multiply(vectors, *self._layer(name))

    def multiply(self, vectors: str, matrix: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        steps = np.abs(matrix).max(1) / _WEIGHT_LEVELS + np.float32(1e-12)
        levels = np.rint(matrix / steps[:, None]).astype(np.int8).T
        # The runtime merges these four nodes where several matrices take the same vectors.
        largest = self.add("ReduceMax", self.add("Abs", vectors), axes=[-1])
        step, zero = np.float32(1 / 127), np.uint8(128)
        rounded = self.add("QuantizeLinear", self.add("Div", vectors, largest), step, zero)
        product = self.add("MatMulIntegerToFloat", rounded, levels, step, steps, zero)
        return self.add("Add", self.add("Mul", product, largest), bias)

    def normalise(self, vectors: str, name: str) -> str:
        epsilon = self._architecture.layer_norm_eps
        return self.add("LayerNormalization", vectors, *self._layer(name), epsilon=epsilon)

    def layers(self, wanted: Callable[[str], str] = str) -> list[str]:
        """The last is worked out only for the tokens that `wanted` picks."""
        length = self.add("Gather", self.add("Shape", "ids"), np.int64(1))
        positions = self.add("Range", np.int64(0), length, np.int64(1))
        outputs = [self._embed(positions)]
        for number in range(self._architecture.num_hidden_layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(outputs[-1], f"{layer}.attention.self", positions)
            pick = wanted if number + 1 == self._architecture.num_hidden_layers else str
            mixed = self._join(pick(outputs[-1]), pick(attended), f"{layer}.attention.output")
            widened = self.add("Gelu", self.linear(mixed, f"{layer}.intermediate.dense"))
            outputs.append(self._join(mixed, widened, f"{layer}.output"))
        return outputs[1:]

    def _join(self, residual: str, vectors: str, name: str) -> str:
        total = self.add("Add", residual, self.linear(vectors, f"{name}.dense"))
        return self.normalise(total, f"{name}.LayerNorm")

    def _embed(self, positions: str) -> str:
        words = self._weights["embeddings.word_embeddings.weight"].astype(np.float16)
        vectors = self.add("Cast", self.add("Gather", words, "ids"), to=TensorProto.FLOAT)
        if not self._is_relative:
            first = 2 if self._architecture.model_type == "roberta" else 0
            table = self._weights["embeddings.position_embeddings.weight"][first : first + MAX_TOKENS]
            table = table + self._weights["embeddings.token_type_embeddings.weight"][0]
            vectors = self.add("Add", vectors, self.add("Gather", table, positions))
        return self.normalise(vectors, "embeddings.LayerNorm")

    def _attend(self, vectors: str, name: str, positions: str) -> str:
        heads, suffix = self._architecture.num_attention_heads, "_proj" * self._is_relative
        query, key, value = (self.linear(vectors, f"{name}.{n}{suffix}") for n in ("query", "key", "value"))
        if not self._is_relative:
            return self.add("MultiHeadAttention", query, key, value, num_heads=heads)
        # DeBERTa adds what each query makes of a key's distance, and each key of a query's.
        distances = self._distance_vectors()
        scale = (3 * distances.shape[1] / heads) ** -0.5
        apart = self.add("Sub", self.add("Unsqueeze", positions, np.array([1])), positions)
        columns = self.add("Add", apart, np.int64(_EXACT_DISTANCES))
        columns = self.add("Clip", columns, np.int64(0), np.int64(len(distances) - 1))
        scores = []
        for own, other in ((query, "key"), (key, "query")):
            matrix, bias = self._layer(f"{name}.{other}_proj")
            table = ((distances @ matrix.T + bias) * np.float32(scale)).reshape(len(distances), heads, -1)
            by_head = self.add("Reshape", own, np.array([0, 0, heads, -1]))
            by_head = self.add("Transpose", by_head, perm=[0, 2, 1, 3])
            scores.append(self.add("MatMul", by_head, table.transpose(1, 2, 0)))
        shape = self.add("Concat", self.add("Shape", scores[0], end=2), self.add("Shape", columns), axis=0)
        columns = self.add("Expand", columns, shape)
        by_query = self.add("GatherElements", scores[0], columns, axis=3)
        by_key = self.add("Transpose", scores[1], perm=[0, 1, 3, 2])
        both = self.add("Add", by_query, self.add("GatherElements", by_key, columns, axis=2))
        return self.add("MultiHeadAttention", query, key, value, "", "", both, num_heads=heads, scale=scale)

    def _distance_vectors(self) -> NDArray[np.float32]:
        table = self._weights["encoder.rel_embeddings.weight"]
        table = table[len(table) // 2 - _EXACT_DISTANCES : len(table) // 2 + _EXACT_DISTANCES]
        gain, bias = self._layer("encoder.LayerNorm")
        vectors: NDArray[np.float32] = (table - table.mean(1)[:, None]) / table.std(1)[:, None] * gain + bias
        return vectors

    def serialised(self, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            self._architecture.model_type,
            [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in inputs],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        data: bytes = helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
        return data
