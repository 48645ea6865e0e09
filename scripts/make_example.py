"""Write examples/orders.csv and new_orders.csv: simulated orders with ids, dates and text."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
ROWS, NEW = 1_200, 20
# What a note says, and how it moves the log-odds of a return.
REMARKS = {
    "not sure about the size": 1.8, "ordering two to compare": 2.2, "hope the colour is right": 0.9,
    "same as last time": -1.8, "this is a gift": 0.2, "need it for work": -0.6,
    "replacing my old one": -1.0, "saw it in the shop": -1.2,
}  # fmt: skip
REQUESTS = (
    "leave it at the door", "ring twice please", "call before you come", "no plastic wrapping",
    "deliver after five", "use the side entrance", "a neighbour can take it",
)  # fmt: skip
CATEGORIES = {"shoes": 0.7, "coats": 0.4, "shirts": 0.0, "bags": -0.6}


def main() -> None:
    random, n = np.random.default_rng(0), ROWS + NEW
    ordered = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(random.integers(0, 365, n)), "D")
    wait = 1 + random.poisson(random.gamma(2, 2, n))
    remark, category = random.choice(list(REMARKS), n), random.choice(list(CATEGORIES), n)
    price = random.lognormal(4, 0.5, n).round(2)
    effects = [REMARKS[r] + CATEGORIES[c] for r, c in zip(remark, category, strict=True)]
    returned = random.random(n) < expit(-3 + np.array(effects) + 0.22 * wait + 0.004 * price)
    notes = zip(remark, random.choice(REQUESTS, n), random.integers(1, 90, n), strict=True)
    table = pd.DataFrame(
        {
            "order_id": [f"A{number}" for number in range(10_001, 10_001 + n)],
            "ordered": ordered,
            "delivered": ordered + pd.to_timedelta(wait, "D"),
            "category": category,
            "price": price,
            "note": [f"{first.capitalize()}. Flat {flat}, {then}." for first, then, flat in notes],
            "refund": np.where(returned, price, 0),
            "returned": np.where(returned, "yes", "no"),
        }
    )
    table[:ROWS].to_csv(EXAMPLES / "orders.csv", index=False)
    new = table[ROWS:].drop(columns=["refund", "returned"])
    new.to_csv(EXAMPLES / "new_orders.csv", index=False)


if __name__ == "__main__":
    main()
