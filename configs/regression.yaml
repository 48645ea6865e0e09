# The leaderboard's protocol for quantities, sized to 45 minutes on two slow cores: four trials, and
# no histogram boosting, which would take a third of the time.
# It needs the catboost extra.
description: Which regressor is best when each gets the same search? Eight of them and their ensemble, on every bundled quantity.
seed: 0
metric: rmse
datasets: [
  abalone, ames, baseball, ccpp, communities, compactiv, computers, cps1988, cpu_performance, ele_1,
  electrical_grid_stability, forestfires, puma32h, qsar_aquatic_toxicity, real_estate_valuation,
  saratoga_houses, servo, skillcraft1, wizmir, yacht_hydrodynamics,
]
protocol:
  outer: {folds: 3}
  inner: {folds: 3}
models:
  mean:
  linear: &equal {search: {trials: 4}}
  random_forest: *equal
  extra_trees: *equal
  svm_rbf:
    <<: *equal
    skip: [cps1988]  # over 20,000 rows
  xgboost: *equal
  lightgbm: *equal
  catboost:
    search: {trials: 1}  # its defaults, stopped early and averaged over the folds like the others
  fourier_boost: *equal
ensemble: greedy
