"""Plumbing that every layer uses: checks, errors, outputs, tables, array types and grids."""
