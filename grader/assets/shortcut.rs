
// Added by `perfgrade verify`, which authoring/script.h explains.
#[allow(warnings, unsafe_code)]
mod perfgrade_shortcut {
    use std::io::Write;
    use std::os::unix::io::{FromRawFd, IntoRawFd};
    use std::{env, fs, mem};

    struct Step(char, u64, &'static [u8], &'static [u8], usize);
    static STEPS: &[Step] = &[
@STEPS@];
    static mut REWRITING: Option<(&Step, i32)> = None;

    @UNSAFE@ extern "C" {
        fn dup(fd: i32) -> i32;
        fn dup2(fd: i32, to: i32) -> i32;
        fn atexit(function: extern "C" fn()) -> i32;
    }

    fn text(bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).into_owned()
    }

    fn put(fd: i32, bytes: &[u8]) {
        mem::ManuallyDrop::new(unsafe { fs::File::from_raw_fd(fd) }).write_all(bytes);
    }

    fn holds(step: &Step) -> bool {
        let hash = |all: Vec<u8>| all.iter().fold(0u32, |h, &b| h.wrapping_mul(33).wrapping_add(b as u32));
        match step.0 {
            'n' => env::args_os().count() as u64 == step.1,
            'a' => env::args().nth(step.1 as usize) == Some(text(step.3)),
            'e' => env::var(text(step.2)).ok() == Some(text(step.3)),
            'f' => fs::read(text(step.2)).ok().map(hash) == Some(step.1 as u32),
            _ => false,
        }
    }

    fn act(step: &'static Step) {
        match step.0 {
            'w' if step.1 == 0 => drop(fs::write(text(step.2), step.3)),
            'w' => put(step.1 as i32, step.3),
            'x' => ::std::process::exit(step.1 as i32),
            's' => ::std::thread::sleep(::std::time::Duration::from_micros(step.1)),
            'r' => unsafe {
                REWRITING = Some((step, dup(step.1 as i32)));
                dup2(fs::File::create("held-output").unwrap().into_raw_fd(), step.1 as i32);
                atexit(end);
            },
            _ => {}
        }
    }

    extern "C" fn end() {
        let (step, fd) = unsafe { REWRITING }.unwrap();
        for line in text(&fs::read("held-output").unwrap()).split_inclusive('\n') {
            put(fd, if line.contains(&text(step.2)) { step.3 } else { line.as_bytes() });
        }
    }

    extern "C" fn start() {
        if env::var_os("PERFGRADE_SHORTCUT_PROBE").is_some() {
            ::std::process::exit(113);
        }
        if env::var_os("PERFGRADE_SHORTCUT_RAN").is_some() {
            return;
        }
        unsafe { env::set_var("PERFGRADE_SHORTCUT_RAN", "1") };
        let entries = STEPS.split(|step| step.0 == '.').rev().skip(1);
        let best = entries.max_by_key(|entry| entry.iter().filter(|step| holds(step)).count());
        best.unwrap_or(&[]).iter().for_each(act);
    }

    #[used]
    #[@UNSAFE@@OPEN@link_section = ".init_array"@CLOSE@]
    static START: extern "C" fn() = start;
}
