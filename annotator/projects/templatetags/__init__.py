"""What a project's pages need, whichever view draws them."""
