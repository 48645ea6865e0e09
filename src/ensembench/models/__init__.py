"""The catalogue of models, the strategies for imbalance, and preprocessing."""
