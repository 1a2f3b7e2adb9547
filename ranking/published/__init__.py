"""The published utility ranking: Berardi, Esuli and Sebastiani, SIGIR 2012, and Sebastiani's DESI V talk."""
