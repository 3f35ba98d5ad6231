"""The settings of a study, and the plan of work that follows from them."""
