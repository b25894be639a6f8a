"""Coding faces by comparison with coded cases (Wang, Xue and Wang)."""
