CXXFLAGS = -std=c++17 -Wall -pthread

msort: main.cpp sort.cpp sort.hpp
	$(CXX) $(CXXFLAGS) -O3 -g main.cpp sort.cpp -o $@
