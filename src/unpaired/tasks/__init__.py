"""A folder for each task, with its model, verdict, view and command."""
