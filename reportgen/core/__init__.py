"""The few types that every part shares."""
