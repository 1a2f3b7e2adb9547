"""The Team pages: members, invitations, pace, agreement and the log."""
