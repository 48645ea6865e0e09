datasets: [{path: customers.csv, target: status, positive: churned}]
protocol: {outer: {folds: 2}, inner: {folds: 2}}
models:
  mine: {use: mine.py:Mine}
