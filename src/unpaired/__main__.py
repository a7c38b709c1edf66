from unpaired.cli import main

main(prog_name="unpaired")
