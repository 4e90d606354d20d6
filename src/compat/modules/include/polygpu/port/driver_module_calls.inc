// The driver API's calls for modules. It is a part of driver_calls.inc.
