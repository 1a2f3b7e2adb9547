"""Finding the relevant documents: screening them in the likeliest order, to a stop and a PRISMA report."""
