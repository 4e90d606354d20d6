HIPCC ?= $(ROCM_PATH)/bin/hipcc
ARCHITECTURE := $(firstword $(shell "$(ROCM_PATH)/bin/rocm_agent_enumerator"))
HIPFLAGS = -std=c++17 -O2 --offload-arch=$(ARCHITECTURE) -fgpu-rdc -Wall -Wmost -munsafe-fp-atomics

program: main.o square.o squares.o offset.o
	$(HIPCC) $(HIPFLAGS) -o $@ $^

%.o: %.hip
	$(HIPCC) $(HIPFLAGS) -MMD -c $<

offset.o: offset.cpp
	$(HIPCC) $(HIPFLAGS) -MMD -DOFFSETS=1000,31 -c $< -o $@

main.o: main.cpp
	$(CXX) $(CXXFLAGS) -std=c++14 -Wall $(shell "$(ROCM_PATH)/bin/hipconfig" --cpp_config) -c $<

-include *.d
