"""Other stores that answer Headcount's queries, each in this process and in its fastest form."""
