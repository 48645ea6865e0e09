protocol: {outer: {folds: 2}, inner: {folds: 2}}
studies:
  planes: {kind: boundaries, datasets: &moons {generator: moons, n: 40}, models: {stump: {grid: {}}}}
  steps: {kind: rounds, datasets: *moons, rounds: [1, 3], models: {adaboost: {grid: {}}}}
  search: {kind: grid, datasets: *moons, folds: 2, models: {svm_rbf: {grid: {C: [1, 10], sigma: [0.3, 1]}}}}
  growth: {kind: curves, datasets: *moons, models: {adaboost: {vary: {n_estimators: [1, 3]}, grid: {}}}}
  nested: {kind: comparison, datasets: *moons, models: {tree: {grid: {max_depth: [1, 3]}}, stump: null}}
  harder: {kind: stress, datasets: *moons, vary: {noise: [0.1, 0.5]}, models: {stump: null}}
