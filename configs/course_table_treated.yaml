# What the zeros of course_table.yaml become. The datasets and holdouts are the same.
description: The course's four models on standardised features, with and without class weights.
seed: 1
metric: f1
datasets: [
  abalone17, abalone20, abalone8, autompg, balance, german, glass, hayes, iono, libras,
  pageblocks, pima, segmentation, vehicle, wine, wine4, yeast3, yeast6,
]
protocol:
  outer: {holdout: 0.2, repeats: 10}
  scale: standard
# Nothing is tuned: under class weights most rows become support vectors, and the grids of
# course_table.yaml would take 36 times as many fits. These are libsvm's default values.
models:
  knn: {params: {n_neighbors: 1}, grid: {}}
  svm_linear: {use: svm_poly, params: {C: 1, degree: 1, gamma: 1, coef0: 0}, grid: {}}
  svm_poly: {params: {C: 1, degree: 3, gamma: 1/d}, grid: {}}
  svm_gauss: {use: svm_rbf, params: {C: 1, gamma: 1/d}, grid: {}}
strategies: [none, class_weight]
