"""Everything stored, as one file that either database can take."""
