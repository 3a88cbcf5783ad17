CFLAGS = -O3 -g -march=native -Wall -Wextra

matmul: main.c multiply.c multiply.h
	$(CC) $(CFLAGS) -I. main.c multiply.c -o $@
