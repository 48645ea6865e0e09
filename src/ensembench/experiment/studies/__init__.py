"""The studies' part of a run: their pieces, their files, and checking those."""
