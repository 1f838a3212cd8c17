"""Turns the rows of JSON that the benchmarks print into tables and the heat map."""
