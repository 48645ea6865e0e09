"""The benchmarks that ``scripts/benchmark`` runs.

Each module here is one benchmark, named after its file, except ``harness`` and those whose name
starts with an underscore. It defines ``run(options)``, which yields ``harness.Row`` objects, and
may define ``add_arguments(parser)`` for command-line options of its own. The first line of its
docstring is its help. Import the harness as ``from benchmarks.harness import …``.

Every module is imported on every run, so import an optional peer inside ``run``; when it is
missing, yield a row without targets whose note says so.
"""
