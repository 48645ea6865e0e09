"""`ensembench datasets`."""

import click

from ensembench.cli.listing import print_listing


@click.command()
def command() -> None:
    """List the bundled datasets and the 2D generators."""
    from ensembench.datasets.catalogue import catalogue
    from ensembench.datasets.generators import GENERATORS

    entries = sorted(catalogue().values(), key=lambda entry: (entry.group, entry.name))
    print_listing(
        [
            "dataset",
            "group",
            "rows",
            "features",
            "positives",
            "minority",
            "positive class",
            "origin",
        ],
        [
            [
                entry.name,
                entry.group,
                entry.rows,
                entry.features,
                "" if entry.positives is None else entry.positives,
                f"{entry.minority_share:7.2%}",
                f"({len(entry.labels)} classes)" if entry.positives is None else entry.labels[1],
                entry.origin,
            ]
            for entry in entries
            if entry.labels
        ],
    )
    click.echo()
    print_listing(
        ["dataset", "group", "rows", "features", "target", "origin"],
        [
            [entry.name, entry.group, entry.rows, entry.features, entry.quantity, entry.origin]
            for entry in entries
            if entry.quantity
        ],
    )
    click.echo(f"\nTwo-dimensional, as {{generator: NAME}}: {', '.join(GENERATORS)}, ripley.")
