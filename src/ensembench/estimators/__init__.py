"""Our own scikit-learn estimators. They import nothing else of ours."""
