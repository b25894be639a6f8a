"""Real servers, browsers and clips, for tests and benchmarks."""
