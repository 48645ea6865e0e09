"""Dates, lists and free text as columns of numbers, learnt from training rows alone."""
