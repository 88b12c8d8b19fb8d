"""One folder a lesson: steps in Python, prose in Markdown, presets and quiz in TOML."""
