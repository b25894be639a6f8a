#!/usr/bin/env python
"""The same as the `mien` command."""

from webapp.commands import main

if __name__ == "__main__":
    main()
