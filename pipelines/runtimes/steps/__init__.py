"""What each family of models can be asked, and the scores that it answers with. These use NumPy alone."""
