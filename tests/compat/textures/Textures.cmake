# Tests of textures.
