# The random forest of the AutoML Benchmark (Gijsbers et al. 2019); its figures are in
# data/published/amlb-forest.csv. It has 2,000 trees, and ours a tenth of them.
description: A default forest on the datasets shared with the AutoML Benchmark, as a check of the whole pipeline.
seed: 0
metric: accuracy
datasets: [
  adult, australian, bankmarketing, blood, car4, german, kc1, kr-vs-kp, phoneme, segment7, vehicle4,
]
protocol:
  outer: {folds: 10}
models:
  random_forest: {params: {n_estimators: 200}, grid: {}}
