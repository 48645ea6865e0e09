import numpy as np


def squash(X):
    return np.tanh(X)
