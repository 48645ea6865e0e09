"""`ensembench models`."""

import json

import click

from ensembench.cli.listing import print_listing


@click.command()
def command() -> None:
    """List the classifiers, the regressors and the strategies."""
    from ensembench.models.catalogue import CATALOGUES
    from ensembench.models.strategies import STRATEGIES

    for task, models in CATALOGUES.items():
        click.echo(f"Models for {task}:\n")
        print_listing(
            ["model", "what it is", "baseline", "default grid", "default space"],
            [
                [name, m.title, m.baseline or "", _flow(m.grid), ", ".join(m.space)]
                for name, m in models.items()
            ],
        )
        voters = ", ".join(voter.name for voter in models["stacking"].voters)
        click.echo(f"\nThe voters of voting and stacking: {voters}.\n")
    click.echo("Strategies, for classification:\n")
    print_listing(
        ["strategy", "what it is", "parameters"],
        [[name, each.title, _flow(each.defaults)] for name, each in STRATEGIES.items()],
    )


def _flow(mapping: object) -> str:
    """As one would write it in a config."""
    return json.dumps(mapping).replace('"', "")
