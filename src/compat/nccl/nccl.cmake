# On a GPU, NCCL and RCCL have the same names, and a header only passes the include on.
if(platform STREQUAL "sim")
  add_ported_sources(nccl arithmetic.cpp calls.cpp collectives.cpp communicator.cpp descriptions.cpp exchange.cpp groups.cpp
    joining.cpp mailbox.cpp sockets.cpp)
endif()
