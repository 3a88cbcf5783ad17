#include "routes.h"

static int is_open(const Map *map, int row, int col)
{
    return row < map->size && col < map->size && map->rows[row][col] != '#';
}

static unsigned long routes_from(const Map *map, int row, int col)
{
    if (!is_open(map, row, col))
        return 0;
    if (row == map->size - 1 && col == map->size - 1)
        return 1;
    return routes_from(map, row + 1, col) + routes_from(map, row, col + 1);
}

unsigned long count_routes(const Map *map)
{
    return routes_from(map, 0, 0);
}
