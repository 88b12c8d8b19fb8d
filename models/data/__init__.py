"""Public data sets, and the files that teachers bring."""
