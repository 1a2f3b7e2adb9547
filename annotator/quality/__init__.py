"""How good the labels are and when to stop: the dashboard, the planner, costs and audits."""
