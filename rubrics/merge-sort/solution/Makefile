CXXFLAGS = -std=c++17 -Wall -pthread -O3 -g

msort: main.o sort.o
	$(CXX) $(CXXFLAGS) main.o sort.o -o $@

main.o sort.o: sort.hpp Makefile
