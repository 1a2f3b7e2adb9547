"""Finding the relevant documents: the order, the number probably left, and when to stop.

The label to find is the first column. Its description holds the criteria.
"""
