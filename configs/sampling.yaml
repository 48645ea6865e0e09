description: Eight treatments of imbalance, and none, crossed with four models.
seed: 0
metric: f1
datasets: [
  abalone17, abalone20, abalone8, car-good, ecoli3, flare-F, haberman, hayes, hypothyroid,
  libras, pageblocks, pc1, satimage, segmentation, spectfheart, vehicle, vowel0, wine4, yeast3,
  yeast6,
]
protocol:
  outer: {folds: 5, repeats: 1}
  inner: {folds: 3}
  scale: standard
models:
  logistic: {grid: {C: [0.01, 1, 100]}}
  random_forest: {params: {n_estimators: 100}, grid: {}}  # the usual forest; tuning it would triple the run
  lightgbm: {grid: {n_estimators: [25, 50, 100], max_depth: [2, 5]}}
  rff_boost: {grid: {n_estimators: [25, 50, 100], gamma: [0.5/d, 2/d], reg_lambda: [0.03125, 0]}}
# Each at its usual setting: classes made even, five neighbours. To tune one, write for instance
#   - smote: {grid: {ratio: [0.25, 0.5, 1], k_neighbors: [3, 5]}}
strategies:
  - none
  - class_weight
  - oversample
  - undersample
  - smote
  - borderline_smote
  - adasyn
  - smote_enn
  - threshold
