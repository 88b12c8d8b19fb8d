"""The lesson frame, and the inputs and charts that lessons share."""
