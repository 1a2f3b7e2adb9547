"""The planner: what more reviews will buy, the goal that a lead has set, and what to do next."""
