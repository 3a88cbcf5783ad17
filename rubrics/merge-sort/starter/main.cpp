#include "sort.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

int main(int argc, char **argv)
{
    std::string mode = argc > 2 ? argv[2] : "";
    if (mode != "seq" && mode != "par") {
        std::fprintf(stderr, "usage: %s N seq|par [cutoff]\n", argv[0]);
        return 2;
    }
    std::vector<int> values(std::stoul(argv[1]));
    unsigned long state = std::getenv("SORT_SEED") ? std::stoul(std::getenv("SORT_SEED")) : 1;
    for (int &value : values)
        value = (state = state * 6364136223846793005UL + 1) >> 33;

    if (mode == "seq")
        sort_sequential(values);
    else
        sort_parallel(values, argc > 3 ? std::stoul(argv[3]) : 200000);

    unsigned long checksum = 0;
    for (int value : values)
        checksum = checksum * 31 + value;
    std::puts(std::is_sorted(values.begin(), values.end()) ? "sorted" : "NOT sorted");
    std::printf("checksum %lu\n", checksum);
}
