"""`ensembench draw`."""

import click


@click.command(short_help="Draw a 2D dataset, and watch models fit it.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1. [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def command(port: int, no_browser: bool) -> int:
    """Open a local page on which to paint two classes, and compare models on them.

    The page needs no network, and only this machine can reach it. Ctrl-C stops it.
    """
    import threading
    import webbrowser

    from ensembench.cli import INTERRUPTED
    from ensembench.playground.server import HOST, listening

    with listening(port) as server:
        address = f"http://{HOST}:{server.port}/"
        click.echo(f"Draw at {address} (Ctrl-C stops the page)")
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # It returns at Ctrl-C.
        server.serve_forever()
    return INTERRUPTED
