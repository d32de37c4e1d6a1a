"""Results as text, JSON, HTML, LaTeX and pictures."""
