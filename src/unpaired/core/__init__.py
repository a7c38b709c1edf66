"""What every other package stands on: errors, reports, the estimator base and saved files."""
