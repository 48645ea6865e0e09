"""What a study measures of a model. Nothing here reads or writes a file."""
