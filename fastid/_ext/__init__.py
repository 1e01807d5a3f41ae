"""The compiled core. CONTRIBUTING.md has a map of its modules."""
