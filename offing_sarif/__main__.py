from offing_sarif.cli import run

run()
