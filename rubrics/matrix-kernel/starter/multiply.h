/* Sets c to the product of a and b. Each has n rows of n numbers, one row after the other.
 * What c holds beforehand is not defined. */
void multiply(int n, const double *a, const double *b, double *c);
