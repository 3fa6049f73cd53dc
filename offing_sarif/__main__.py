import sys

from offing_sarif.cli import main

sys.exit(main())
