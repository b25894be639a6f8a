"""Mien's measuring library: arrays in, typed values out. It knows nothing of the web application."""

from importlib.metadata import version

VERSION = version("mien")
