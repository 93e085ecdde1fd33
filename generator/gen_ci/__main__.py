import sys

from gen_ci.cli.main import main

sys.exit(main())
