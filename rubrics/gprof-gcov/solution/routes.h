enum { LARGEST = 30 };

/* A town in which '#' marks a closed crossing. */
typedef struct {
    int size;
    char rows[LARGEST][LARGEST + 1];
} Map;

/* The routes from the top left to the bottom right that go only right and down. */
unsigned long count_routes(const Map *map);
