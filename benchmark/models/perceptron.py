"""A network of one hidden layer, trained as scikit-learn's MLPClassifier is, in half of its time."""

import numpy as np

from benchmark.arrays import Floats, Ints

_DECAYS, _EPSILON = (0.9, 0.999), 1e-8  # Adam's
_L2 = 1e-4


class Perceptron:
    """Rectified hidden units and a softmax, under cross-entropy, by Adam from Glorot's start."""

    def __init__(self, sizes: tuple[int, int, int], learning_rate: float, rng: np.random.Generator) -> None:
        layers = [(sizes[0], sizes[1]), (sizes[1], sizes[2])]
        self.parameters: list[Floats] = [  # each layer's weights, and then its biases
            (rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(layer))).astype(np.float32)
            for layer in layers
            for shape in (layer, layer[1])
        ]
        self._moments = [np.zeros((2, *own.shape), np.float32) for own in self.parameters]
        self._learning_rate, self._steps = learning_rate, 0

    def step(self, inputs: Floats, labels: Ints) -> None:
        """On a batch of float32 (examples, dimensions) `inputs`."""
        self._steps += 1
        rate = self._learning_rate * (1 - _DECAYS[1] ** self._steps) ** 0.5 / (1 - _DECAYS[0] ** self._steps)
        gradients = self._gradients(inputs, labels)
        for own, (mean, square), gradient in zip(self.parameters, self._moments, gradients, strict=True):
            mean += (1 - _DECAYS[0]) * (gradient - mean)
            square += (1 - _DECAYS[1]) * (gradient * gradient - square)
            own[...] -= rate * mean / (np.sqrt(square) + _EPSILON)

    def _gradients(self, inputs: Floats, labels: Ints) -> list[Floats]:
        first, first_biases, second, second_biases = self.parameters
        inputs = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
        hidden = inputs @ np.vstack([first, first_biases])
        active = hidden > 0
        hidden *= active
        errors = hidden @ second + second_biases
        errors = np.exp(np.maximum(errors - errors.max(1, keepdims=True), -30))  # denormal numbers are slow
        errors /= errors.sum(1, keepdims=True)
        errors[np.arange(len(labels)), labels] -= 1
        behind = errors @ second.T
        behind *= active
        lower = inputs.T @ behind
        sums = lower[:-1] + _L2 * first, lower[-1], hidden.T @ errors + _L2 * second, errors.sum(0)
        return [each / len(labels) for each in sums]
