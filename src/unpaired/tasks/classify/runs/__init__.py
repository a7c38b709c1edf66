"""Labels that come in runs, as sleep stages and activities do."""
