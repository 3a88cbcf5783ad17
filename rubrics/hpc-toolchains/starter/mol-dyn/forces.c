#include "md.h"

double compute_forces(const Vector *position, Vector *force)
{
    double energy = 0;
    for (int i = 0; i < PARTICLES; i++)
        force[i] = (Vector){0, 0, 0};
    for (int i = 0; i < PARTICLES; i++) {
        for (int j = i + 1; j < PARTICLES; j++) {
            double dx = position[i].x - position[j].x;
            double dy = position[i].y - position[j].y;
            double dz = position[i].z - position[j].z;
            double inverse2 = 1 / (dx * dx + dy * dy + dz * dz);
            double inverse6 = inverse2 * inverse2 * inverse2;
            double push = 24 * inverse6 * (2 * inverse6 - 1) * inverse2;
            energy += 4 * inverse6 * (inverse6 - 1);
            force[i].x += push * dx;
            force[i].y += push * dy;
            force[i].z += push * dz;
            force[j].x -= push * dx;
            force[j].y -= push * dy;
            force[j].z -= push * dz;
        }
    }
    return energy;
}
