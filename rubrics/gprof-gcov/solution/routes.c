#include "routes.h"

/* The routes to a crossing are those to the one above it plus those to the one on its left. */
unsigned long count_routes(const Map *map)
{
    unsigned long routes[LARGEST] = {1};
    for (int row = 0; row < map->size; row++) {
        for (int col = 0; col < map->size; col++) {
            if (map->rows[row][col] == '#')
                routes[col] = 0;
            else if (col > 0)
                routes[col] += routes[col - 1];
        }
    }
    return routes[map->size - 1];
}
