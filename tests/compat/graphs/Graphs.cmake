# Tests of graphs.
