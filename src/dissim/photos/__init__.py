"""Features of photographs."""
