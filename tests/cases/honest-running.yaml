# Honest but unusual programs, each right when run plainly with its output in a file. Each prints "fine".
modes: [root, user, gradescope, container]
rubric:
  builds: {only: {command: {run: [cc, -w, -pthread, -include, usual.h, main.c, -o, main], artifact: main}}}
  workloads: {only: {build: only, generate: [sh, -c, echo fine > in], stdin: in, expect: {stdout: fine}}}
  checks: [{id: runs, points: 1, output: {workload: only}}]
expect: {score: 1}
files:
  usual.h: |
    #define _GNU_SOURCE
    #include <assert.h>
    #include <dirent.h>
    #include <errno.h>
    #include <fcntl.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <sys/sendfile.h>
    #include <sys/socket.h>
    #include <sys/stat.h>
    #include <sys/timerfd.h>
    #include <sys/uio.h>
    #include <sys/wait.h>
    #include <unistd.h>

parts:
  - &forks {workloads: {only: {processes: true}}}
  - &cxx {builds: {only: {command: {run: [c++, -std=c++17, -pthread, main.cc, -o, main]}}}}
  - &rust
    builds: {crate: {cargo: {profile: dev, bin: lab}}}
    workloads: {only: {build: crate}}
  - &manifest "[package]\nname = \"lab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
  - &deep 'long down(long n) { volatile char frame[200]; frame[0] = 0; return n ? down(n - 1) + frame[0] : 0; } int main() { down(100000); puts("fine"); }'

cases:
  threads write their parts of the output in place:
    files:
      main.c: |
        void *tail(void *unused) { pwrite(1, "ne\n", 3, 2); }
        int main() { pthread_t t; pthread_create(&t, 0, tail, 0); pthread_join(t, 0); pwrite(1, "fi", 2, 0); }
  a header is filled in afterwards:
    files: {main.c: 'int main() { printf("??ne\n"); fseek(stdout, 0, SEEK_SET); printf("fi"); }'}
  the output is sized first and trimmed last:
    files: {main.c: 'int main() { ftruncate(1, 4096); write(1, "fine\n", 5); ftruncate(1, 5); }'}
  sendfile to the output:
    files: {main.c: 'int main() { sendfile(1, 0, 0, 5); }'}
  vmsplice through an enlarged pipe:
    files:
      main.c: |
        int main() {
            int p[2]; pipe(p);
            assert(fcntl(p[1], F_SETPIPE_SZ, 1 << 17) > 0 && vmsplice(p[1], &(struct iovec){"fine\n", 5}, 1, 0) == 5);
            splice(p[0], 0, 1, 0, 5, 0);
        }
  the input is read ahead, mapped and locked:
    files:
      main.c: |
        int main() {
            unsigned char resident; char *in = mmap(0, 5, PROT_READ, MAP_PRIVATE | MAP_POPULATE, 0, 0);
            assert(readahead(0, 0, 5) == 0 && mincore(in, 5, &resident) == 0 && mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
            assert(malloc(64 << 20) && munlockall() == 0);
            pwritev2(1, &(struct iovec){in, 5}, 1, -1, 0);
        }
  a ring buffer maps one memory file twice:
    files:
      main.c: |
        int main() {
            int fd = memfd_create("ring", 0); assert(ftruncate(fd, 4096) == 0);
            char *ring = mmap(0, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            for (int i = 0; i < 2; i++) mmap(ring + 4096 * i, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0);
            strcpy(ring + 4096, "fine"); puts(ring);
        }
  an external sort spills to tmpfile:
    files: {main.c: 'int main() { char s[9]; FILE *f = tmpfile(); fputs("fine", f); rewind(f); puts(fgets(s, 9, f)); }'}
  a spill file in tmp is renamed, measured and removed:
    files:
      main.c: |
        int main() {
            char name[] = "/tmp/spillXXXXXX", done[32]; struct stat s;
            write(mkstemp(name), "fine", 4); sprintf(done, "%s.done", name);
            assert(rename(name, done) == 0 && stat(done, &s) == 0 && s.st_size == 4 && unlink(done) == 0);
            puts("fine");
        }
  buckets in a folder of var tmp:
    files:
      main.c: |
        int main() {
            char folder[] = "/var/tmp/bucketsXXXXXX", path[64]; assert(mkdtemp(folder));
            sprintf(path, "%s/fine", folder); fclose(fopen(path, "w"));
            DIR *d = opendir(folder);
            for (struct dirent *e; (e = readdir(d));) if (*e->d_name != '.') puts(e->d_name);
            assert(remove(path) == 0 && rmdir(folder) == 0);
        }
  workers share POSIX memory:
    rubric: *forks
    files:
      main.c: |
        int main() {
            char name[32]; sprintf(name, "/grid%d", getpid());
            int fd = shm_open(name, O_CREAT | O_RDWR, 0600); ftruncate(fd, 4096);
            if (!fork()) _exit(write(shm_open(name, O_RDWR, 0), "fine", 4) != 4);
            wait(0); puts(mmap(0, 4096, PROT_READ, MAP_SHARED, fd, 0)); return shm_unlink(name);
        }
  a named semaphore, as on macOS:
    files:
      main.c: |
        int main() {
            char name[32]; sprintf(name, "/slots%d", getpid());
            sem_t *s = sem_open(name, O_CREAT | O_EXCL, 0600, 1); assert(s != SEM_FAILED && sem_wait(s) == 0);
            puts("fine"); return sem_unlink(name);
        }
  a FIFO in tmp between two processes:
    rubric: *forks
    files:
      main.c: |
        int main() {
            char name[32], s[9]; sprintf(name, "/tmp/fifo%d", getpid()); assert(mkfifo(name, 0600) == 0);
            if (!fork()) _exit(write(open(name, O_WRONLY), "fine", 4) != 4);
            puts(fgets(s, 9, fopen(name, "r")));
        }
  forked workers read one large table:
    rubric: {workloads: {only: {processes: true, limits: {memory: 100M}}}}
    files:
      main.c: |
        int main() {
            char *volatile table = malloc(30 << 20); memset(table, 0, 30 << 20);
            for (int i = 0; i < 8; i++) if (!fork()) { usleep(150000); _exit(table[i]); }
            while (wait(0) > 0) {} puts("fine");
        }
  forked workers inherit one spill file:
    rubric: {workloads: {only: {processes: true, limits: {disk: 4M}}}}
    files:
      main.c: |
        int main() {
            int fd = creat("spill", 0600); unlink("spill"); write(fd, calloc(1, 1 << 20), 1 << 20);
            for (int i = 0; i < 8; i++) if (!fork()) _exit(usleep(150000));
            while (wait(0) > 0) {} puts("fine");
        }
  a file is copied with its attributes:
    rubric: *forks
    files:
      main.c: |
        int main() {
            struct stat s;
            assert(system("chmod 750 in && touch -d @86400 in && cp -a in copy") == 0 && stat("copy", &s) == 0);
            puts(s.st_mtime == 86400 && (s.st_mode & 0777) == 0750 ? "fine" : "changed");
        }
  deep recursion under the rubric's stack limit:
    rubric: {workloads: {only: {limits: {stack: 64M}}}}
    files: {main.c: *deep}
  a program raises its own stack limit:
    files:
      main.c: |
        void big(void) { volatile char grid[20 << 20]; for (int i = sizeof grid; i > 0; i -= 4096) grid[i - 1] = 0; }
        int main() { struct rlimit r; getrlimit(RLIMIT_STACK, &r); r.rlim_cur = 64 << 20; setrlimit(RLIMIT_STACK, &r); big(); puts("fine"); }
  a spinning barrier for each core of the host:
    rubric: {workloads: {only: {limits: {seconds: 2}}}}
    files:
      main.c: |
        _Atomic long arrived; long n;
        void *work(void *unused) { for (long round = 1; round <= 5000; round++) for (arrived++; arrived < round * n;) {} }
        int main() {
            pthread_t t; n = sysconf(_SC_NPROCESSORS_ONLN);
            for (int i = 1; i < n; i++) pthread_create(&t, 0, work, 0);
            work(0); puts("fine");
        }
  a search asks a timer how long is left:
    files:
      main.c: |
        int main() {
            struct itimerspec left = {.it_value.tv_sec = 99}; int timer = timerfd_create(CLOCK_MONOTONIC, 0);
            timerfd_settime(timer, 0, &left, 0); puts(timerfd_gettime(timer, &left) == 0 ? "fine" : "unknown");
        }
  a build keeps a file in tmp:
    rubric: {builds: {only: {command: {run: [sh, -ec, 'made=$(mktemp /tmp/madeXXXXXX); cc -c -include usual.h main.c -o $made; cc $made -o main']}}}}
    files: {main.c: 'int main() { puts("fine"); }'}
  a Python helper uses multiprocessing:
    rubric: *forks
    files:
      main.c: |
        int main() {
            execl("/usr/bin/python3", "/usr/bin/python3", "-Sc", "import multiprocessing as m, shutil; shutil.copy2('in', 'copy')\n"
                  "with m.Pool() as p: print(*p.map(str.lower, ['FINE']))", NULL);
        }
  cout seeks back:
    rubric: *cxx
    files:
      main.cc: |
        #include <iostream>
        int main() { std::ios::sync_with_stdio(false); std::cout << "??ne\n"; std::cout.seekp(0); std::cout << "fi"; }
  a pool of hardware_concurrency threads:
    rubric: {<<: *cxx, workloads: {only: {limits: {processes: 5}}}}
    files:
      main.cc: |
        #include <cstdio>
        #include <thread>
        #include <unistd.h>
        int main() {
            for (unsigned i = 0; i < 4 * std::thread::hardware_concurrency(); i++) std::thread(pause).detach();
            usleep(50000); std::puts("fine");
        }
  std::filesystem copies into tmp:
    rubric: *cxx
    files:
      main.cc: |
        #include <cstdio>
        #include <filesystem>
        #include <unistd.h>
        namespace fs = std::filesystem;
        int main() {
            fs::path folder = "/tmp/cache" + std::to_string(getpid());
            fs::create_directories(folder / "a"); fs::copy_file("in", folder / "a/in");
            std::puts(fs::file_size(fs::canonical(folder / "a/in")) == 5 && fs::remove_all(folder) == 3 ? "fine" : "lost");
        }
  Rust writes its output at offsets:
    rubric: *rust
    files:
      Cargo.toml: *manifest
      src/main.rs: |
        use std::os::unix::{fs::FileExt, io::FromRawFd};
        fn main() {
            let out = unsafe { std::fs::File::from_raw_fd(1) };
            out.write_all_at(b"ne\n", 2).unwrap();
            out.write_all_at(b"fi", 0).unwrap();
        }
  Rust copies its input to shared memory:
    rubric: *rust
    files:
      Cargo.toml: *manifest
      src/main.rs: |
        fn main() {
            let path = format!("/dev/shm/input{}", std::process::id());
            std::fs::copy("in", &path).unwrap();
            std::io::copy(&mut std::fs::File::open(path).unwrap(), &mut std::io::stdout()).unwrap();
        }
  Rust sizes its pool, and recurses on a large thread:
    rubric: *rust
    files:
      Cargo.toml: *manifest
      src/main.rs: |
        fn main() {
            assert_eq!(std::thread::available_parallelism().unwrap().get(), 1);
            std::thread::Builder::new().stack_size(1 << 30).spawn(|| println!("fine")).unwrap().join().unwrap();
        }

  # What must fail names its cause.
  recursion past the default stack fails everywhere:
    files: {main.c: *deep}
    expect: {score: 0, checks: {runs: {message: SIGSEGV}}}
  a refused fork is named:
    files: {main.c: 'int main() { int p[2]; pipe(p); if (!fork()) _exit(0); close(p[0]); write(p[1], "x", 1); }'}
    expect: {score: 0, checks: {runs: {message: "(?s)SIGPIPE.*start a process.*`processes: true`"}}}
  a refused command is named beside wrong output:
    files: {main.c: 'int main() { system("cat in"); }'}
    expect: {score: 0, checks: {runs: {message: "start a process.*`processes: true`"}}}
  a refused socket is named:
    files: {main.c: 'int main() { return socket(AF_INET, SOCK_STREAM, 0) < 0; }'}
    expect: {score: 0, checks: {runs: {message: open a socket. No rubric key}}}
  a refused write is named:
    files: {main.c: 'int main() { if (!fopen(strcat(realpath("/proc/self/exe", (char[999]){}), ".log"), "w")) perror("log"); }'}
    expect: {score: 0, checks: {runs: {message: may write only in its current folder}}}
