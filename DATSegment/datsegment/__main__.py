import sys

from datsegment.cli.main import main

sys.exit(main())
