# The runner knows a checkout by this file.
