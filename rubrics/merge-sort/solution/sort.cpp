#include "sort.hpp"

#include <algorithm>
#include <future>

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

void merge_sort_in_tasks(int *values, int *spare, std::size_t count, std::size_t cutoff)
{
    if (count < 2 || count <= cutoff)
        return merge_sort(values, spare, count);
    std::size_t half = count / 2;
    auto left = std::async(std::launch::async, merge_sort_in_tasks, values, spare, half, cutoff);
    merge_sort_in_tasks(values + half, spare + half, count - half, cutoff);
    left.get();
    merge_halves(values, spare, half, count);
}

void sort_parallel(std::vector<int> &values, std::size_t cutoff)
{
    std::vector<int> spare(values.size());
    merge_sort_in_tasks(values.data(), spare.data(), values.size(), cutoff);
}
