# Tests of matrices.
