# An axis was given one more step, once, wherever its last value had won most of the choices. Rivals
# get at least as many rounds as RFF boosting.
description: How boosting with random Fourier features works, and what it costs.
seed: 0
metric: accuracy
protocol:
  outer: {holdout: 0.3, repeats: 5}
  inner: {folds: 3}
  scale: standard
studies:
  first_rounds:
    kind: rounds
    section: The first three rounds
    question: What does one round add, and how does it steer the next?
    datasets: {generator: make_moons, n: 30, noise: 0.1, name: few_moons}
    rounds: [1, 2, 3]
    show: [learner, boundary]
    models:
      RFF boosting: {use: rff_boost, params: {gamma: 1/d}, grid: {}}

  boundaries:
    kind: boundaries
    section: Boundaries beside XGBoost and a kernel SVM
    question: How does a sum of cosines compare, in shape and in accuracy, with boosted trees and a kernel machine?
    # 300 points to learn from, and 900 so that the test accuracy is precise.
    datasets:
      - {generator: make_swiss_roll, n: 1200, name: swiss_roll}
      - {generator: make_moons, n: 1200, name: moons}
    holdout: 0.75
    models:
      RFF boosting:
        use: rff_boost
        grid:
          n_estimators: &sizes [10, 25, 50, 100, 200]
          gamma: [0.25, 1, 4, 16]
          reg_lambda: [0, 0.0078125, 0.03125]
      XGBoost:
        use: xgboost
        grid:
          n_estimators: *sizes
          max_depth: [2, 4, 6, 8]
          learning_rate: [0.03, 0.1, 0.3, 1]
          min_child_weight: [0.01, 1]
      RBF SVM:
        use: svm_rbf
        grid: {C: [0.01, 0.1, 1, 10, 100, 1000], gamma: [0.25, 0.5, 1, 2, 4, 8, 16]}

  rounds:
    kind: curves
    section: Score and time against the number of rounds
    question: How many rounds does each booster need to reach a kernel SVM, and at what cost?
    datasets: spambase
    models:
      RFF boosting:
        use: rff_boost
        vary: &rounds {n_estimators: [1, 2, 5, 10, 20, 50, 100, 200]}
        grid: {gamma: [0.25/d, 1/d, 4/d], reg_lambda: &penalties [0, 0.03125]}
      # RFF boosting finds its own step, so at a fixed learning rate the trees would start behind.
      XGBoost:
        use: xgboost
        vary: *rounds
        grid: &trees {max_depth: [3, 6, 12], learning_rate: [0.1, 0.3, 1]}
      LightGBM: {use: lightgbm, params: {num_leaves: 256}, vary: *rounds, grid: *trees}
      RBF SVM: {use: svm_rbf, grid: {C: [1, 10, 100], gamma: [0.0625/d, 0.25/d, 1/d]}}

  landmarks:
    kind: curves
    section: Learned against random landmarks
    question: Is a landmark that was learned worth more than one drawn from the training rows?
    datasets: &small [sonar, iono, wdbc, vehicle]
    models:
      RFF boosting:
        use: rff_boost
        vary: {n_estimators: &landmarks [1, 2, 5, 10, 20, 50, 100]}
        grid: {gamma: &widths [0.0625/d, 0.25/d, 1/d, 4/d], reg_lambda: *penalties}
      the random-landmark model:
        use: landmarks
        vary: {n_landmarks: *landmarks}
        grid: {C: [1, 100, 10000], gamma: *widths}

  lambda_gamma:
    kind: grid
    section: The effect of λ and γ
    question: Which values of γ, and of the penalty λ between 0 and 1, are admissible, and which are best?
    datasets: *small
    folds: 10
    models:
      RFF boosting:
        use: rff_boost
        params: {n_estimators: 100}
        grid:
          reg_lambda: [0, 0.0078125, 0.03125, 0.125, 0.5, 1]
          gamma: [0.0625/d, 0.25/d, 1/d, 4/d, 16/d]
