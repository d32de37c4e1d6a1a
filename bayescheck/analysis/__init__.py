"""Everything that is worked out for one subject."""
