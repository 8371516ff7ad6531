"""The folder that `evaluate.load` opens. It looks for a script with the folder's name."""
