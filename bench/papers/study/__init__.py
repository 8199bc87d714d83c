"""Surdeanu and Manning (2010), "Ensemble Models for Dependency Parsing", on open data."""
