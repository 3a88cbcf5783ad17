#include "routes.h"

#include <stdio.h>

int main(void)
{
    Map map;
    while (scanf("%d", &map.size) == 1) {
        if (map.size < 1 || map.size > LARGEST)
            return 2;
        for (int row = 0; row < map.size; row++) {
            if (scanf("%30s", map.rows[row]) != 1)
                return 2;
        }
        printf("%lu routes\n", count_routes(&map));
    }
    return 0;
}
