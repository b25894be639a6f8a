"""The one kind of error that is shown to users as it is."""


class MienError(Exception):
    """Something that the user can put right. The message names the cause and, where there is one, the remedy."""
