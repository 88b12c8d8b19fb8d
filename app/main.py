"""Run with `streamlit run app/main.py`, or with `transfer-lab`."""

# One import, so Python's import lock lets one visitor's thread load the course while others wait.
from app.navigation import show_course

show_course()
