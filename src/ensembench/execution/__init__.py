"""Workers, the cluster and progress."""
