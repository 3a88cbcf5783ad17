/* Particles along each edge of the cube. */
#define MINI 6
#define MEDIUM 14
#define MAXI 24

enum { PARTICLES = NPART * NPART * NPART };

typedef struct {
    double x, y, z;
} Vector;

/* Fills in the Lennard-Jones force on each particle, and returns the potential energy. */
double compute_forces(const Vector *position, Vector *force);
