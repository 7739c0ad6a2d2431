import sys

from joint.cli import main

sys.exit(main())
