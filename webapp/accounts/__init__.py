"""Who is asking: users, guests, and what they own."""
