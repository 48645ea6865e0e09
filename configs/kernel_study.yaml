# An axis was given one more step, once, wherever its last value had won most of the choices. Rivals
# get at least as many rounds as RFF boosting.
description: SVMs, the RVM and AdaBoost on two-dimensional data, after the EPFL practical's four tasks.
seed: 0
metric: accuracy
protocol:
  outer: {folds: 5}  # of the comparisons; a grid has 10 folds
  inner: {folds: 3}
  scale: standard
studies:
  c_boundaries:
    kind: boundaries
    section: "Task 1: the C-SVM"
    question: Which kernels are feasible on each dataset, which ranges of the parameters are admissible, and which values are best?
    datasets: &planes
      - &circles {generator: circles, noise: 0.13}  # enough for the circles to touch
      - &checkerboard {generator: checkerboard}
      - &very_nonlinear {generator: very_nonlinear}
      - &ripley {generator: ripley}
    models:
      RBF C-SVM: {use: svm_rbf, vary: {C: [1, 100], sigma: [0.15, 0.5, 2]}}

  surface:
    kind: boundaries
    surface: true
    datasets: *planes
    section: "Task 1: the C-SVM"
    models:
      RBF C-SVM: {use: svm_rbf, params: {C: 10, sigma: 0.5}}

  polynomials:
    kind: boundaries
    section: "Task 1: the C-SVM"
    datasets: *planes
    models:
      polynomial C-SVM:
        use: svm_poly
        params: {C: 10, gamma: 1/d}
        vary: {coef0: [0, 1], degree: [2, 3, 8]}

  c_grid:
    kind: grid
    section: "Task 1: the C-SVM"
    datasets: *planes
    along: degree
    boundaries: RBF C-SVM
    models:
      RBF C-SVM:
        use: svm_rbf
        grid: {C: {log: [1, 500], steps: 10}, sigma: &widths {log: [0.05, 3], steps: 10}}
      # libsvm can iterate for minutes on a high degree. A fit that reaches the cap is reported.
      homogeneous C-SVM:
        use: svm_poly
        params: {coef0: 0, gamma: 1/d, max_iter: 50000}
        grid: {degree: &degrees [1, 2, 3, 4, 6, 8, 10], C: [0.1, 10]}
      inhomogeneous C-SVM:
        use: svm_poly
        params: {coef0: 1, gamma: 1/d, max_iter: 50000}
        grid: {degree: *degrees, C: [0.1, 10, 1000]}

  nu_boundaries:
    kind: boundaries
    section: "Task 2: the ν-SVM"
    question: Which kernels, ranges and values suit the ν-SVM, and what does ν control?
    datasets: *planes
    models:
      RBF ν-SVM: {use: nu_svm, params: {sigma: 0.5}, vary: {nu: [0.02, 0.1, 0.3, 0.8]}}

  nu_grid:
    kind: grid
    section: "Task 2: the ν-SVM"
    datasets:
      - *circles
      - *checkerboard
      - *very_nonlinear
      - *ripley
      # With classes of equal size every ν is feasible, so one dataset has a rare class.
      - {<<: *circles, minority: 0.15, name: rare_circles}
    along: degree
    boundaries: RBF ν-SVM
    models:
      RBF ν-SVM:
        use: nu_svm
        grid: {nu: {log: [0.02, 0.9], steps: 10}, sigma: *widths}
      homogeneous ν-SVM:
        use: nu_svm
        params: {kernel: poly, coef0: 0, gamma: 1/d, max_iter: 50000}
        grid: {degree: *degrees, nu: [0.1, 0.25, 0.5, 0.75]}
      inhomogeneous ν-SVM:
        use: nu_svm
        params: {kernel: poly, coef0: 1, gamma: 1/d, max_iter: 50000}
        grid: {degree: *degrees, nu: [0.04, 0.1, 0.25, 0.5]}

  rvm_boundaries:
    kind: boundaries
    section: "Task 3: the RVM"
    question: Which widths are admissible for the RVM, which is best, and how sparse is the model?
    datasets: *planes
    models:
      RVM: {use: rvm, vary: {sigma: [0.1, 0.5, 1, 3]}}

  rvm_grid:
    kind: grid
    section: "Task 3: the RVM"
    datasets: *planes
    models:
      RVM: {use: rvm, grid: {sigma: *widths}}

  stumps:
    kind: rounds
    section: "Task 4, first part: the number of stumps"
    question: How does AdaBoost build a boundary from stumps, and how many does each dataset need?
    datasets: *planes
    rounds: [1, 3, 5, 10, 30]
    show: [boundary, output]
    models:
      AdaBoost: {use: adaboost, grid: {}}

  stumps_grid:
    kind: grid
    section: "Task 4, first part: the number of stumps"
    datasets: *planes
    models:
      AdaBoost: {use: adaboost, grid: {n_estimators: [1, 2, 3, 5, 10, 20, 30, 50, 100]}}

  methods:
    kind: comparison
    section: "Task 4, second part: which method suits which dataset"
    question: Which method is best suited to each dataset, by its scores, its training time and its size?
    datasets: *planes
    models: &methods
      C-SVM: {use: svm_rbf, grid: {C: [1, 20, 500], sigma: &few_widths [0.2, 0.4, 0.8, 1.6]}}
      ν-SVM: {use: nu_svm, grid: {nu: [0.05, 0.15, 0.4], sigma: *few_widths}}
      RVM: {use: rvm, grid: {sigma: *few_widths}}
      AdaBoost: {use: adaboost, grid: {n_estimators: &rounds [10, 30, 100, 300]}}
      RFF boosting:
        use: rff_boost
        grid: {n_estimators: *rounds, sigma: *few_widths, reg_lambda: [0, 0.03125]}

  # Jitter makes the circles overlap where they meet. The generator's own `overlap` swaps points
  # anywhere, which for classes of equal size is label noise again.
  overlap_noise:
    kind: stress
    section: "Task 4, third part: overlap, label noise and imbalance"
    question: How do the methods compare as the classes overlap, as labels go wrong, and as one class becomes rare?
    datasets: *circles
    vary: {noise: [0.1, 0.2, 0.3, 0.4], label_noise: [0, 0.1, 0.2, 0.3]}
    models: &stressed
      C-SVM: {use: svm_rbf, grid: {C: [0.05, 1, 20, 500], sigma: &wide [0.4, 0.8, 1.6, 3.2]}}
      ν-SVM: {use: nu_svm, grid: {nu: [0.02, 0.05, 0.15, 0.4, 0.75, 0.9], sigma: *wide}}
      RVM: {use: rvm, grid: {sigma: *wide}}
      AdaBoost: {use: adaboost, grid: {n_estimators: *rounds}}
      RFF boosting:
        use: rff_boost
        grid: {n_estimators: *rounds, sigma: *wide, reg_lambda: [0, 0.03125]}

  imbalance:
    kind: stress
    section: "Task 4, third part: overlap, label noise and imbalance"
    datasets: *circles
    vary: {minority: [0.5, 0.25, 0.1, 0.05]}
    metric: f1
    models: *stressed

  hard_boundaries:
    kind: boundaries
    section: "Task 4, third part: overlap, label noise and imbalance"
    datasets:
      - {generator: circles, noise: 0.3, name: overlapping}
      - {generator: circles, label_noise: 0.2, name: mislabelled}
      - {<<: *circles, minority: 0.05, name: imbalanced}
    models: *stressed

  drawn_boundaries:
    kind: boundaries
    section: "Task 4, last part: a drawn dataset"
    question: >-
      How do the methods compare on a dataset from the drawing page? A script painted this one with
      the page's brush, not a person: a loop, a rarer class that crosses it, and a few stray dabs.
    datasets: &drawn {path: drawing.csv, target: label, positive: 1, name: drawn}  # scripts/paint_drawing.py
    metric: f1
    models: &drawn_models
      <<: *methods
      C-SVM: {use: svm_rbf, grid: {C: [1, 20, 500, 10000], sigma: *few_widths}}
      AdaBoost: {use: adaboost, grid: {n_estimators: [10, 30, 100, 300, 1000]}}

  drawn_methods:
    kind: comparison
    section: "Task 4, last part: a drawn dataset"
    datasets: *drawn
    metric: f1
    models: *drawn_models
