# Table 1 of G. Metzler's Ensemble Methods Project; its figures are in data/published/course-table.csv.
# The brief gives no protocol. This one was recovered by trial.
description: k-NN and three SVMs as in the course's table, on rows of unit length, with the imbalance untreated.
seed: 1  # the holdouts have random_state 1 to 10
metric: f1
datasets: [
  abalone17, abalone20, abalone8, autompg, balance, german, glass, hayes, iono, libras,
  pageblocks, pima, segmentation, vehicle, wine, wine4, yeast3, yeast6,
]
protocol:
  outer: {holdout: 0.2, repeats: 10}
  inner: {folds: 5}
  scale: l2
models:
  knn: {params: {n_neighbors: 1}, grid: {}}
  # libsvm's linear SVM, with the hinge loss. The catalogue's svm_linear squares the hinge.
  svm_linear:
    use: svm_poly
    params: {degree: 1, gamma: 1, coef0: 0}
    grid: {C: [0.1, 1, 10]}
  svm_poly: {grid: {C: [0.1, 1, 10], degree: [2, 3, 4]}}
  # The course's grid is unknown. This is an ordinary one, chosen once and not fitted to the table.
  svm_gauss:
    use: svm_rbf
    grid: {C: [0.1, 1, 10], gamma: [0.1, 1, 10]}
