"""A column of texts, in which each distinct text is split into words only once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

from ensembench.core.types import Floats, Integers

# Thai, Japanese and Chinese put no space between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# A word, or any other single character: one of those scripts, a punctuation mark, an emoji.
_TOKEN = rf"[^\W{_UNSPACED}]+|\S"


@dataclass(frozen=True, eq=False)
class Corpus:
    """A column's distinct texts."""

    texts: tuple[str, ...]

    @cached_property
    def counts(self) -> dict[int, Any]:
        """Sparse counts of words (1) and of pairs (2) in each text, and last in the empty one.

        Hashing learns nothing from the texts, so all folds can share these.
        """
        return {
            length: HashingVectorizer(
                token_pattern=_TOKEN,
                ngram_range=(length, length),
                n_features=2**31 - 2,
                alternate_sign=False,
                norm=None,
            ).transform([*self.texts, ""])
            for length in (1, 2)
        }


@dataclass(frozen=True, eq=False)
class Cells:
    """Some rows of a text or list column."""

    corpus: Corpus
    # Each row's position in the corpus; −1 if it is missing.
    codes: Integers

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        codes, texts = pd.factorize(column)
        return cls(Corpus(tuple(texts)), codes)

    @classmethod
    def coded(cls, corpus: Corpus, codes: Floats) -> Self:
        if (codes < 0).any():
            raise ValueError("a text that the table does not hold needs the rows' frame")
        return cls(corpus, np.nan_to_num(codes, nan=-1).astype(np.int64))

    def counts(self, length: int) -> Any:
        return self.corpus.counts[length][self.codes]
