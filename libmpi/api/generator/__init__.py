"""Turns the API table into C."""
