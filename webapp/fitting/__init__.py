"""Fitting, evaluating, comparing and activating models."""
