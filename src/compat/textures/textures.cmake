# Texture and surface objects with their arrays, where the toolchain lacks them.
