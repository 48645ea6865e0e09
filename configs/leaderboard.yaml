# The protocol follows TabArena, scaled to two cores; the paper has the results.
# It needs the catboost extra.
description: Which method is best when each gets the same search? Ten of them and an ensemble of five, on every bundled table.
seed: 0
metric: log_loss
datasets: [
  australian, autompg, balance, bupa, german, glass, heart, housevotes, iono, kr-vs-kp, magic,
  mammographic, newthyroid, pima, saheart, sonar, spambase, splice, tic-tac-toe, wdbc, wine,
  wisconsin, abalone17, abalone20, abalone8, adult, bankmarketing, blood, car-good, churn,
  coil2000, credit_default, ecoli3, flare-F, haberman, hayes, hypothyroid, kc1, libras,
  pageblocks, pc1, phoneme, satimage, segmentation, spectfheart, vehicle, vowel0, wine4, yeast3,
  yeast6, car4, contraceptive, dermatology, hpc, optdigits, penbased, segment7, soybean, splice3,
  vehicle4, white_wine, yeast10,
]
protocol:
  outer: {folds: 3}
  inner: {folds: 3}
models:
  logistic: &equal {search: {trials: 8}}
  # The ensemble needs its members' fits again whenever one changes, so it has only five.
  random_forest: &apart {<<: *equal, in_ensemble: false}
  extra_trees: *equal
  svm_rbf:
    <<: *apart
    skip: [adult, bankmarketing, credit_default]  # over 20,000 rows
  hist_gradient_boosting: *apart
  xgboost: *apart
  lightgbm: *equal
  catboost:
    search: {trials: 1}  # its defaults, stopped early and averaged over the folds like the others
    skip: [soybean]  # 19 classes by 35 categories: a round takes 75 times as long as on indicators
    in_ensemble: false
  rff_boost: *equal
  fourier_boost: *equal
ensemble: greedy
