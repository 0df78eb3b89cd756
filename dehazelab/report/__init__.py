"""Run folders to leaderboards, tables and the comparison page. Nothing here imports torch."""
