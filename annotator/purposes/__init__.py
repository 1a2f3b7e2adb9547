"""What a project is for: to label, to check or to find. The rest of the app calls `purpose_of(project)`."""
