import sys

from ensembench.cli import main

sys.exit(main())
