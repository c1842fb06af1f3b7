"""Every feature through every interface, alone or beside another version."""
