"""Files that ship with the course: trained weights, recorded runs, samples and diagrams."""

from pathlib import Path

ASSETS = Path(__file__).parent
