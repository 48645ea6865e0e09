# Table 2 of Gautheron et al., ECML-PKDD 2020; its figures are in data/published/gbrff-accuracy.csv.
# The data and the grids follow the authors' code, so no grid is widened here.
description: RFF boosting and LightGBM under the protocol of the paper that introduced the method.
seed: 0
metric: accuracy
datasets: [
  australian, balance, bupa,
  {catalogue: german, drop: [A1]},  # the authors' code leaves out its first column
  heart, iono, newthyroid, pima, sonar, spambase, splice, vehicle, wdbc, wine,
]
protocol:
  outer: {holdout: 0.3, repeats: 20}
  inner: {folds: 5}
  scale: standard
models:
  rff_boost:
    params: {n_estimators: 100}
    grid:
      gamma: [0.25/d, 0.5/d, 1/d, 2/d, 4/d]
      reg_lambda: [0, 0.03125, 0.0625, 0.125, 0.25]
  lightgbm:
    # The authors allow 2^depth leaves, so that only the depth limits a tree. So do 256: at 20 rows
    # a leaf, the largest training set fills 160.
    params: {n_estimators: 100, num_leaves: 256}
    grid:
      max_depth: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
      reg_lambda: [0, 0.03125, 0.0625, 0.125, 0.25]
