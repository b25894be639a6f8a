"""The page on which the papers' locators show their stages, side by side."""
