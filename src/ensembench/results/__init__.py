"""What is on disk in results/: the task store and the exports."""
