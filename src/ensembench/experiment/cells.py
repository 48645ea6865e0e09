from ensembench.experiment.compute import compute as compute
