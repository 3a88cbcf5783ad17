#include "md.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 24 };

static const double spacing = 1.15, step_time = 0.002;
static Vector position[PARTICLES], velocity[PARTICLES], force[PARTICLES];

static double near_lattice(int index)
{
    return spacing * (index % NPART) + 0.05 * drand48();
}

static double advance(double *place, double *speed, double push)
{
    *speed += push * step_time;
    *place += *speed * step_time;
    return *speed * *speed / 2;
}

int main(int argc, char **argv)
{
    srand48(argc > 1 ? atol(argv[1]) : 1);
    for (int i = 0; i < PARTICLES; i++) {
        position[i].x = near_lattice(i);
        position[i].y = near_lattice(i / NPART);
        position[i].z = near_lattice(i / NPART / NPART);
    }
    for (int step = 1; step <= STEPS; step++) {
        double potential = compute_forces(position, force), kinetic = 0;
        for (int i = 0; i < PARTICLES; i++) {
            kinetic += advance(&position[i].x, &velocity[i].x, force[i].x);
            kinetic += advance(&position[i].y, &velocity[i].y, force[i].y);
            kinetic += advance(&position[i].z, &velocity[i].z, force[i].z);
        }
        printf("step %d potential %.12e kinetic %.12e\n", step, potential, kinetic);
    }
    return 0;
}
