"""Turns the structure of a vendor's export into rows."""
