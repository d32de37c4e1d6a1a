"""What do they do instead? Grether's weights, pooled, for each subject and by type."""
