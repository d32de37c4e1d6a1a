"""Questions, the replies to them, and the subjects who gave them."""
