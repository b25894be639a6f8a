"""The pages of a study, for its members and for its participants."""
