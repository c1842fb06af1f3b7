"""Other stores that answer Headcount's queries, each in its fastest form."""
