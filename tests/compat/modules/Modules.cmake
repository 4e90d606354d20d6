# Tests of modules.
