"""Downloading, running and sharing models between many students."""
