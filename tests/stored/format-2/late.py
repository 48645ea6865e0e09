def shrink(proba):
    return 0.9 * proba + 0.05
