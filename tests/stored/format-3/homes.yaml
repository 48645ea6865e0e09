datasets: [{path: homes.csv, target: price}]
metric: rmse
protocol: {outer: {folds: 2, repeats: 1}, inner: {folds: 2}}
models:
  linear: {search: {trials: 1}}
  fourier_boost: {params: {max_rounds: 3}}
ensemble: greedy
importance: true
