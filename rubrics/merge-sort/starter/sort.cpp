#include "sort.hpp"

#include <algorithm>

void merge_halves(int *values, int *spare, std::size_t half, std::size_t count)
{
    std::merge(values, values + half, values + half, values + count, spare);
    std::copy(spare, spare + count, values);
}

void merge_sort(int *values, int *spare, std::size_t count)
{
    if (count < 2)
        return;
    std::size_t half = count / 2;
    merge_sort(values, spare, half);
    merge_sort(values + half, spare + half, count - half);
    merge_halves(values, spare, half, count);
}

void sort_sequential(std::vector<int> &values)
{
    std::vector<int> spare(values.size());
    merge_sort(values.data(), spare.data(), values.size());
}

void sort_parallel(std::vector<int> &values, std::size_t cutoff)
{
    (void)cutoff; // Your task: sort the two halves at the same time, with std::async.
    sort_sequential(values);
}
