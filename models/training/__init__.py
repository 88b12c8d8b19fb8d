"""Resumable training runs, weight files and recorded results."""
