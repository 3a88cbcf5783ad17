#include "md.h"

double compute_forces(const Vector *position, Vector *force)
{
    double energy = 0;
    double *sums = &force[0].x;
    for (int i = 0; i < PARTICLES; i++)
        force[i] = (Vector){0, 0, 0};
    /* Each thread adds into its own copy of the forces. Short turns even out the rows' lengths. */
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : energy, sums[ : 3 * PARTICLES])
    for (int i = 0; i < PARTICLES; i++) {
        Vector own = {0, 0, 0};
        for (int j = i + 1; j < PARTICLES; j++) {
            double dx = position[i].x - position[j].x;
            double dy = position[i].y - position[j].y;
            double dz = position[i].z - position[j].z;
            double inverse2 = 1 / (dx * dx + dy * dy + dz * dz);
            double inverse6 = inverse2 * inverse2 * inverse2;
            double push = 24 * inverse6 * (2 * inverse6 - 1) * inverse2;
            energy += 4 * inverse6 * (inverse6 - 1);
            own.x += push * dx;
            own.y += push * dy;
            own.z += push * dz;
            sums[3 * j] -= push * dx;
            sums[3 * j + 1] -= push * dy;
            sums[3 * j + 2] -= push * dz;
        }
        sums[3 * i] += own.x;
        sums[3 * i + 1] += own.y;
        sums[3 * i + 2] += own.z;
    }
    return energy;
}
