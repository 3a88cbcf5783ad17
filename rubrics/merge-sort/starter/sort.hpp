#include <cstddef>
#include <vector>

void sort_sequential(std::vector<int> &values);

// Ranges of at most `cutoff` values are sorted without starting a task.
void sort_parallel(std::vector<int> &values, std::size_t cutoff);
