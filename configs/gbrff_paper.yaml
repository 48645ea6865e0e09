# Table 2 of Gautheron et al., ECML-PKDD 2020; its figures are in data/published/gbrff-accuracy.csv.
description: RFF boosting and LightGBM under the protocol of the paper that introduced the method.
seed: 0
metric: accuracy
datasets: [
  australian, balance, bupa, german, heart, iono, newthyroid, pima, sonar, spambase, splice,
  vehicle, wdbc, wine,
]
protocol:
  outer: {holdout: 0.3, repeats: 20}
  inner: {folds: 5}
  scale: standard
models:
  # The paper's grid: γ in 2^{−2…2}/d, and λ in 0 and 2^{−5…−2}.
  rff_boost:
    params: {n_estimators: 100}
    grid:
      gamma: [0.25/d, 0.5/d, 1/d, 2/d, 4/d]
      reg_lambda: [0, 0.03125, 0.0625, 0.125, 0.25]
  # Our assumption, not the paper's grid: as many rounds, a few depths, LightGBM's other defaults.
  lightgbm:
    params: {n_estimators: 100}
    grid: {max_depth: [1, 2, 4, 8]}
