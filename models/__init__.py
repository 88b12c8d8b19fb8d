"""All the NLP in the course. Nothing here imports Streamlit or Plotly."""
