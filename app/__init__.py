"""The shell around the lessons: navigation, and the `transfer-lab` command."""
