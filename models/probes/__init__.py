"""Experiments that compare several models."""
