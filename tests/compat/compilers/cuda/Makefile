NVCC ?= $(CUDA_HOME)/bin/nvcc
NVCCFLAGS = -std=c++14 -O2 -lineinfo -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=\"sm_90,compute_90\" \
	-Xcompiler -Wall,-fPIC -Xptxas -O3

all: program plugin.so

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -dc $< -o $@

plain.o: plain.c
	$(NVCC) -c $<

main.o: main.cpp
	$(CXX) $(CXXFLAGS) -std=c++14 -Wall -Wextra -Werror -I"$(CUDA_HOME)/include" -c $<

libkernels.a: kernels.o doubling.o
	$(NVCC) -lib -o $@ $^

device-code.o: libkernels.a
	$(NVCC) $(NVCCFLAGS) -dlink -o $@ $^

libcountdown.so: countdown.cu
	$(NVCC) $(NVCCFLAGS) -Xcompiler -fvisibility=hidden -shared -o $@ $<

plugin.so: plugin.cu
	$(NVCC) $(NVCCFLAGS) -Xcompiler -fvisibility=hidden -Xlinker -Bsymbolic --shared -o $@ $<

program: main.o plain.o device-code.o libkernels.a libcountdown.so
	$(CXX) $(CXXFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN' -L"$(CUDA_HOME)/lib64" -lcudart_static -ldl -lrt -lpthread

-include *.d
