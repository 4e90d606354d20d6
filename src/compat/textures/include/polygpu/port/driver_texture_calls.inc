// The driver API's calls for textures. It is a part of driver_calls.inc.
