"""A paper in Markdown and Jinja, whose numbers and claims come from the results.

`source` reads its files, `template` runs the Jinja with the functions of `numbers`, `rivals` and
`exhibits`, `markdown` turns what comes out into blocks, and `paper` joins the three. docs/papers.md
is the author's manual.
"""
