from jobmuster.cli.main import main

main(prog_name="jobmuster")
