"""Other people's work as rows of a leaderboard: result files, ONNX files, state dicts, quotes."""
