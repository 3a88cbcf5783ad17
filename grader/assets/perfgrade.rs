//! Marks the call that perfgrade times. Declare it with `mod perfgrade;`.
//!
//! ```ignore
//! let a = perfgrade::input::<f64>("a.bin");
//! let mut c = perfgrade::output::<f64>("c.bin", a.len());
//! loop {
//!     perfgrade::start();
//!     multiply(n, &a, &mut c);
//!     perfgrade::stop();
//!     if !perfgrade::again() { break; }
//! }
//! ```
//!
//! Ask for each file once, before the first start. In the grader, an input holds zeros until the
//! start, and an output counts as it is at the stop. Elsewhere they are files in the current
//! folder, and there is one call. Borrow a buffer after the start, since the start changes it.
#![allow(dead_code, unsafe_code)]

use std::ffi::c_void;
use std::mem::size_of;
use std::sync::Mutex;

extern "C" {
    fn mmap(at: *mut c_void, size: usize, access: i32, flags: i32, fd: i32, offset: i64) -> *mut c_void;
    fn raise(signal: i32) -> i32;
}

const INPUT: u64 = 1;
const OUTPUT: u64 = 2;
const START: u64 = 3;
const STOP: u64 = 4;
const PAGE: usize = 4096;
const READ_AND_WRITE: i32 = 3;
const SHARED: i32 = 1;
const SIGSTOP: i32 = 19;

#[repr(C)]
#[derive(Clone, Copy)]
struct Request {
    ask: u64,
    size: u64,
    offset: u64,
    calls_left: u64,
    name: [u8; 128],
}

/// The descriptor that the grader shares, and the address of the request in it.
static GRADER: Mutex<Option<(i32, usize)>> = Mutex::new(None);
/// Outside the grader: the name, address and size of each output.
static OUTPUTS: Mutex<Vec<(String, usize, usize)>> = Mutex::new(Vec::new());

/// A type for which any bytes are a value.
pub unsafe trait Element: Copy {}
macro_rules! elements { ($($name:ty)*) => { $(unsafe impl Element for $name {})* } }
elements!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

/// Acts as a slice, and lives as long as the program.
pub struct Buffer<T>(*mut T, usize);
unsafe impl<T: Send> Send for Buffer<T> {}
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T> std::ops::Deref for Buffer<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

impl<T> std::ops::DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        unsafe { std::slice::from_raw_parts_mut(self.0, self.1) }
    }
}

fn map(descriptor: i32, size: usize, offset: u64) -> *mut u8 {
    let at = std::ptr::null_mut();
    let bytes = unsafe { mmap(at, size.max(1), READ_AND_WRITE, SHARED, descriptor, offset as i64) };
    assert!(bytes as isize != -1, "cannot map the grader's memory");
    bytes.cast()
}

fn grader() -> Option<(i32, *mut Request)> {
    let mut known = GRADER.lock().unwrap();
    if known.is_none() {
        let descriptor = std::env::var("PERFGRADE_REGION").ok()?.parse().ok()?;
        *known = Some((descriptor, map(descriptor, PAGE, 0) as usize));
    }
    known.map(|(descriptor, request)| (descriptor, request as *mut Request))
}

/// The grader answers while the program is stopped. None outside the grader.
fn ask(ask: u64, name: &str, size: usize) -> Option<(i32, Request)> {
    let (descriptor, shared) = grader()?;
    let mut request = Request { ask, size: size as u64, offset: 0, calls_left: 0, name: [0; 128] };
    let name = name.trim_start_matches("./");
    assert!(name.len() < request.name.len(), "the name {} is too long", name);
    request.name[..name.len()].copy_from_slice(name.as_bytes());
    unsafe {
        shared.write_volatile(request);
        raise(SIGSTOP);
        Some((descriptor, shared.read_volatile()))
    }
}

/// Zeroing it takes the page faults now, before the clock starts.
fn zeroed(kind: u64, name: &str, size: usize) -> (*mut u8, usize) {
    let (bytes, size) = match ask(kind, name, size) {
        Some((fd, reply)) => (map(fd, reply.size as usize, reply.offset), reply.size as usize),
        None => {
            let layout = std::alloc::Layout::from_size_align(size.max(1), PAGE).unwrap();
            (unsafe { std::alloc::alloc(layout) }, size)
        }
    };
    assert!(!bytes.is_null(), "cannot find memory for {}", name);
    unsafe { bytes.write_bytes(0, size) };
    (bytes, size)
}

/// The content of a file that the lab's generator made.
pub fn input<T: Element>(name: &str) -> Buffer<T> {
    let content = match grader() {
        Some(_) => Vec::new(),
        None => std::fs::read(name).unwrap_or_else(|why| panic!("cannot read {}: {}", name, why)),
    };
    let (bytes, size) = zeroed(INPUT, name, content.len());
    unsafe { bytes.copy_from(content.as_ptr(), content.len()) };
    Buffer(bytes.cast(), size / size_of::<T>())
}

/// `count` zeros that become the file `name` at the stop.
pub fn output<T: Element>(name: &str, count: usize) -> Buffer<T> {
    let (bytes, size) = zeroed(OUTPUT, name, count.checked_mul(size_of::<T>()).unwrap());
    OUTPUTS.lock().unwrap().push((name.to_string(), bytes as usize, size));
    Buffer(bytes.cast(), count)
}

pub fn start() {
    ask(START, "", 0);
}

pub fn stop() {
    if ask(STOP, "", 0).is_none() {
        for (name, address, size) in OUTPUTS.lock().unwrap().iter() {
            let bytes = unsafe { std::slice::from_raw_parts(*address as *const u8, *size) };
            std::fs::write(name, bytes).unwrap_or_else(|why| panic!("cannot write {}: {}", name, why));
        }
    }
}

/// After a stop: whether the grader has inputs for another call.
pub fn again() -> bool {
    grader().map_or(false, |(_, request)| unsafe { request.read_volatile() }.calls_left > 0)
}
