from unpaired.cli import run

run()
