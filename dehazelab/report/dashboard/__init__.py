"""The dashboard: one page that compares runs."""
